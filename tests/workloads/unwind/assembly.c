// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: assembly TURNS ROUNDS
 * The habits of hand-written assembly for 32-bit Arm, a function for each. It
 * builds as ARM or as Thumb-2.
 */
#include "tests/workloads/stack_common.h"

/* clang-format off */
#ifdef __thumb__
#define START(name) ".thumb\n.thumb_func\n"
#else
#define START(name) ".arm\n"
#endif

#define ROUTINE(name, body)						\
	void name(unsigned int turns);					\
	__asm__(".pushsection .text\n.syntax unified\n.balign 4\n"	\
		START(name) ".type " #name ", %function\n" #name ":\n"	\
		body ".size " #name ", . - " #name "\n.popsection\n")

#define LOOP "1: " NOPS_10 "subs r0, #1\n bne 1b\n"
#define REALIGN "sub r1, sp, #64\n bic r1, #31\n mov sp, r1\n"

ROUTINE(helper, "mov r1, r0\n1: " NOPS_10 "subs r1, #1\n bne 1b\n bx lr\n");

ROUTINE(sp_in_register,
	"push {r4, lr}\n mov ip, sp\n" REALIGN "mov lr, #0\n" LOOP
	"mov sp, ip\n pop {r4, pc}\n");

ROUTINE(sp_in_register_across_call,
	"push {r9, lr}\n mov r9, sp\n" REALIGN "bl helper\n"
	"mov sp, r9\n pop {r9, pc}\n");

ROUTINE(sp_in_slot,
	"push {r4, lr}\n mov r4, sp\n" REALIGN "str r4, [sp, #12]\n mov r4, #0\n"
	"1: " NOPS_10 NOPS_10 NOPS_10 NOPS_10
	NOPS_10 NOPS_10 NOPS_10 NOPS_10 "subs r0, #1\n"
	"it eq\n ldreq sp, [sp, #12]\n bne 1b\n pop {r4, pc}\n");

ROUTINE(link_in_realigned_frame,
	"mov ip, sp\n" REALIGN "str ip, [sp, #4]\n str lr, [sp, #8]\n bl helper\n"
	"ldr lr, [sp, #8]\n ldr ip, [sp, #4]\n mov sp, ip\n bx lr\n");

/* Vector instructions have no condition, so even as ARM they look like Thumb. */
ROUTINE(vector_helper, ".fpu neon\n.rept 8\n vadd.i16 d0, d0, d1\n.endr\n bx lr\n");

ROUTINE(link_in_ip,
	"mov ip, lr\n bl helper\n bl vector_helper\n" LOOP "bx ip\n");

ROUTINE(frame_by_pointer,
	"push {r4, lr}\n sub r2, sp, #4\n and r1, r0, #24\n sub r1, r2, r1\n"
	"sub r1, #4\n mov sp, r1\n" LOOP "mov sp, r2\n add sp, #4\n pop {r4, pc}\n");

ROUTINE(link_in_callers_frame,
	"str lr, [sp, #4]\n mov lr, #0\n" LOOP "ldr pc, [sp, #4]\n");

ROUTINE(lends_its_frame,
	"push {r4, lr}\n sub sp, #8\n bl link_in_callers_frame\n"
	"add sp, #8\n pop {r4, pc}\n");

/* The second has its loop in the middle of the first. */
ROUTINE(entered_in_the_middle,
	"push {r4, r5, r6, lr}\n mov r6, sp\n" REALIGN ".Lmiddle:\n" LOOP
	"mov sp, r6\n pop {r4, r5, r6, pc}\n");

ROUTINE(enters_another,
	"push {r4, r5, r6, lr}\n mov r6, sp\n sub sp, #200\n b .Lmiddle\n");

/* No rule can describe this, and none may be made up. */
ROUTINE(grows_in_a_loop,
	"push {r4, lr}\n mov r0, #4\n"
	"1: push {r4, lr}\n subs r0, #1\n bne 1b\n add sp, #32\n pop {r4, pc}\n");
/* clang-format on */

static FRAME void call_each(unsigned int turns)
{
	sp_in_register(turns);
	sp_in_register_across_call(turns);
	sp_in_slot(turns);
	link_in_realigned_frame(turns);
	link_in_ip(turns);
	frame_by_pointer(turns);
	lends_its_frame(turns);
	enters_another(turns);
	grows_in_a_loop(turns);
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	for (long rounds = strtol(argv[2], NULL, 10); rounds; rounds--)
		call_each((unsigned int)strtoul(argv[1], NULL, 10));
	return 0;
}
