// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/tools/guest.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/macros.h"
#include "lib/unwind/tables/rule_set.h"

/* The guest's address 0, in QEMU's own memory. */
#define GUEST_BASE UINT64_C(0x100000000000)
#define GUEST_BASE_TEXT "0x100000000000"
#define MAX_ARGUMENTS 64
#define THUMB_BIT 0x20

/* Where the stub's list of registers has the pc. */
static const struct {
	uint8_t abi, pc;
} layouts[] = {
	{ TICKPROF_ABI_ARM, 15 },
	{ TICKPROF_ABI_ARM64, 32 },
	{ TICKPROF_ABI_RISCV64, 32 },
	{ TICKPROF_ABI_MIPS32, 37 },
};

/* Returns the reply, which lasts until the next. */
static const char *ask(struct guest *guest, const char *request)
{
	static char reply[2 * sizeof(guest->registers)];
	unsigned int sum = 0;
	size_t size = 0;
	int c;

	for (const char *at = request; *at; at++)
		sum += (unsigned char)*at;
	/* The plus acknowledges the last reply. */
	if (dprintf(fileno(guest->stub), "+$%s#%02x", request, sum % 256) < 0)
		err(1, "can't write to QEMU");
	while ((c = getc(guest->stub)) != '$')
		if (c == EOF)
			errx(1, "QEMU has gone");
	while ((c = getc(guest->stub)) != '#' && c != EOF &&
	       size < sizeof(reply) - 1)
		reply[size++] = (char)c;
	reply[size] = '\0';
	return reply;
}

uint64_t guest_register(const struct guest *guest, unsigned int number)
{
	size_t size = guest->arch->word_size;

	return tp_load64(guest->registers + number * size, false) &
	       UINT64_MAX >> (64 - 8 * size);
}

static int digit(char c)
{
	return c >= 'a' ? c - 'a' + 10 : c - '0';
}

static void read_registers(struct guest *guest)
{
	const struct tp_arch *arch = guest->arch;
	struct tp_step_frame *frame = &guest->frame;
	const char *hex = ask(guest, "g");
	size_t size = strlen(hex) / 2;

	if (size < sizeof(uint32_t))
		errx(1, "QEMU gave no registers");
	for (size_t i = 0; i < size; i++)
		guest->registers[i] = (uint8_t)(16 * digit(hex[2 * i]) +
						digit(hex[2 * i + 1]));
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (tp_arch_of(layouts[i].abi) != arch)
			continue;
		frame->abi = layouts[i].abi;
		tp_step_set_return(frame, guest_register(guest, layouts[i].pc));
	}
	if (!frame->abi)
		errx(1, "the registers of this CPU are not known");
	frame->flags |= TP_STEP_EXACT;
	/* On Arm the status register comes last. */
	if (frame->abi == TICKPROF_ABI_ARM &&
	    guest->registers[size - 4] & THUMB_BIT)
		frame->flags |= TP_STEP_THUMB;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if (arch->isa->regs[reg] != TP_NO_REG)
			frame->regs[reg] =
				guest_register(guest, arch->isa->regs[reg]);
}

static void resume(struct guest *guest, const char *how)
{
	const char *reply = ask(guest, how);

	guest->has_exited = !strncmp(reply, "W00", 3);
	if (guest->has_exited)
		return;
	if (strncmp(reply + 1, "05", 2) != 0 || reply[0] == 'W')
		errx(1, "the program failed after %#" PRIx64 ": %s",
		     guest->frame.pc, reply);
	read_registers(guest);
}

void guest_step(struct guest *guest)
{
	resume(guest, "s");
}

void guest_run_to(struct guest *guest, uint64_t address)
{
	char request[32];

	snprintf(request, sizeof(request), "Z0,%" PRIx64 ",4", address);
	ask(guest, request);
	resume(guest, "c");
	request[0] = 'z';
	if (!guest->has_exited)
		ask(guest, request);
}

size_t guest_read(const struct guest *guest, uint64_t address, void *to,
		  size_t size)
{
	ssize_t got = pread(guest->memory_fd, to, size,
			    (off_t)(GUEST_BASE + address));

	return got > 0 ? (size_t)got : 0;
}

static const struct guest_mapping *find_known(const struct guest *guest,
					      uint64_t address)
{
	tp_vec_for_each(mapping, &guest->mappings)
		if (address >= mapping->start && address < mapping->end)
			return mapping;
	return NULL;
}

/* QEMU maps nothing as executable, so the file has to say what is code. */
static void add_mapping(struct guest *guest, char *line)
{
	struct guest_mapping mapping = {
		.id = (uint32_t)guest->mappings.count + 1,
	};
	char *path = strchr(line, '/'), *rest;
	const struct tp_elf_segment *load;

	mapping.start = strtoull(line, &rest, 16) - GUEST_BASE;
	mapping.end = strtoull(rest + 1, &rest, 16) - GUEST_BASE;
	mapping.offset = strtoull(rest + strlen(" r--p"), NULL, 16);
	if (!path || rest[2] == 'w' || find_known(guest, mapping.start))
		return;
	path[strcspn(path, "\n")] = '\0';
	if (tp_elf_open(path, &mapping.elf))
		return;
	load = tp_elf_load_at_offset(mapping.elf,
				     mapping.offset +
					     (mapping.end - mapping.start) / 2);
	if (!load || !(load->flags & PF_X) ||
	    tp_elf_header(mapping.elf)->machine == EM_X86_64) {
		tp_elf_close(mapping.elf);
		return;
	}
	mapping.path = strdup(path);
	if (!mapping.path || !tp_vec_push(&guest->mappings, mapping))
		errx(1, "out of memory");
}

void guest_read_mappings(struct guest *guest)
{
	char line[PATH_MAX];
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%d/maps", guest->pid);
	maps = fopen(line, "re");
	if (!maps)
		err(1, "%s", line);
	while (fgets(line, sizeof(line), maps))
		add_mapping(guest, line);
	fclose(maps);
}

const struct guest_mapping *guest_find_code(struct guest *guest,
					    uint64_t address)
{
	/* Only the pc is worth a new look: any other address may be garbage. */
	if (address == guest->frame.pc && !find_known(guest, address))
		guest_read_mappings(guest);
	return find_known(guest, address);
}

static void run_qemu(char **command, char *socket_path)
{
	static char debug[] = "-g", base[] = "-B", address[] = GUEST_BASE_TEXT;
	char *arguments[MAX_ARGUMENTS] = { command[0], debug, socket_path, base,
					   address };

	for (size_t i = 1; command[i] && i + 5 < MAX_ARGUMENTS; i++)
		arguments[i + 4] = command[i];
	dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(command[0], arguments);
	err(1, "%s", command[0]);
}

void guest_start(struct guest *guest, char **command)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	char path[32];

	snprintf(address.sun_path, sizeof(address.sun_path), "stub.%d",
		 getpid());
	*guest = (struct guest){ .pid = fork() };
	if (fd < 0 || guest->pid < 0)
		err(1, "can't start QEMU");
	if (!guest->pid)
		run_qemu(command, address.sun_path);
	while (connect(fd, (struct sockaddr *)&address, sizeof(address))) {
		if (waitpid(guest->pid, NULL, WNOHANG))
			errx(1, "%s did not start the program", command[0]);
		usleep(1000);
	}
	unlink(address.sun_path);
	guest->stub = fdopen(fd, "r");
	snprintf(path, sizeof(path), "/proc/%d/mem", guest->pid);
	guest->memory_fd = open(path, O_RDONLY | O_CLOEXEC);
	if (!guest->stub || guest->memory_fd < 0)
		err(1, "%s", path);
	guest_read_mappings(guest);
	if (!guest->mappings.count)
		errx(1, "QEMU has mapped no program");
	guest->arch = tp_arch_of_file(guest->mappings.items[0].elf);
	read_registers(guest);
}

void guest_end(struct guest *guest)
{
	kill(guest->pid, SIGKILL);
	waitpid(guest->pid, NULL, 0);
	fclose(guest->stub);
	close(guest->memory_fd);
	tp_vec_for_each(mapping, &guest->mappings) {
		tp_elf_close(mapping->elf);
		free(mapping->path);
	}
	tp_vec_free(&guest->mappings);
}
