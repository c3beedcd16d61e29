/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ioctl numbers of /dev/stack_chain. The argument counts turns of a loop. */
#ifndef TP_MODULES_STACK_CHAIN_H
#define TP_MODULES_STACK_CHAIN_H

enum stack_chain_request {
	STACK_CHAIN_SPIN = 0x7c00, /* in call_3 */
	STACK_CHAIN_TOUCH, /* call_3 reads the user address in the argument */
	STACK_CHAIN_SET_FAULT_TURNS,
	/* These start a tasklet that runs only on top of the caller. */
	STACK_CHAIN_TASKLET_OVER_CALL,
	STACK_CHAIN_TASKLET_OVER_USER,
};

#endif
