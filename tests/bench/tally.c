// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A QEMU plugin that counts a 32-bit ARM board's instructions, block by block,
 * while `elapsed` times a command. The board has one CPU.
 *
 * Usage: -plugin tally.so,daemon=FILE,libc=FILE,elapsed=FILE,mark=OFFSET,out=FILE
 *
 * The mark is code that `elapsed` runs just before and just after its command.
 * Each line of the output is: the command's number, whose time it was, where the
 * code lies, its address or file offset, and the instructions.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Debian does not ship QEMU's header. This is version 1 of its interface. */
int qemu_plugin_version = 1;
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
					   void (*call)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block,
					  void (*call)(unsigned int, void *),
					  int flags, void *data);
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation,
					      void *sum, uint64_t addend);
size_t qemu_plugin_tb_n_insns(const void *block);
uint64_t qemu_plugin_tb_vaddr(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
void *qemu_plugin_insn_haddr(const void *insn);

#define MODULES_START 0xbf000000U
#define KERNEL_START 0xc0000000U
#define PAGE_BYTES 4096U
/* Enough bytes around a block to tell which page of a file it is in. */
#define PIECE_BYTES 256U

enum place {
	DAEMON,
	LIBC,
	ELAPSED,
	NR_FILES,
	DRIVER = NR_FILES,
	KERNEL,
	PROGRAM
};

static const char *const names[] = { "daemon", "libc",	 "elapsed",
				     "driver", "kernel", "program" };

static struct file {
	const uint8_t *bytes;
	size_t size;
} files[NR_FILES];

static struct block {
	struct block *next;
	enum place place;
	uint32_t address;
	uint32_t length;
	uint64_t counts[2]; /* by for_daemon */
} * blocks;

static FILE *out;
static uint32_t mark;
static unsigned int nr_marks;
static uint64_t program_count, program_count_at_daemon;

static void pass_mark(unsigned int cpu, void *data)
{
	bool ends_command = nr_marks++ % 2;

	(void)cpu, (void)data;
	for (struct block *block = blocks; block; block = block->next) {
		for (int whose = 0; whose < 2; whose++) {
			if (ends_command && block->counts[whose])
				fprintf(out, "%u %s %s %u %llu\n", nr_marks / 2,
					names[whose ? DAEMON : PROGRAM],
					names[block->place], block->address,
					(unsigned long long)
						block->counts[whose]);
			block->counts[whose] = 0;
		}
	}
	fflush(out);
}

/* libc and the kernel work for whichever ran last: the daemon or a program. */
static void count(unsigned int cpu, void *data)
{
	struct block *block = data;

	(void)cpu;
	if (block->place == DAEMON)
		program_count_at_daemon = program_count;
	block->counts[program_count == program_count_at_daemon] +=
		block->length;
}

/* For user code, turns the address into an offset in its file. */
static enum place locate(const uint8_t *code, uint32_t *address)
{
	uint32_t skip = *address % PIECE_BYTES;

	if (*address >= MODULES_START)
		return *address >= KERNEL_START ? KERNEL : DRIVER;
	for (int place = 0; code && place < NR_FILES; place++) {
		for (uint32_t at = *address % PAGE_BYTES - skip;
		     at + PIECE_BYTES <= files[place].size; at += PAGE_BYTES) {
			if (!memcmp(files[place].bytes + at, code - skip,
				    PIECE_BYTES)) {
				*address = at + skip;
				return (enum place)place;
			}
		}
	}
	return PROGRAM;
}

static void translate(uint64_t id, void *theirs)
{
	uint32_t address = (uint32_t)qemu_plugin_tb_vaddr(theirs);
	enum place place = locate(
		qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(theirs, 0)),
		&address);
	struct block *block;

	(void)id;
	if (place == ELAPSED && address == mark)
		qemu_plugin_register_vcpu_tb_exec_cb(theirs, pass_mark, 0,
						     NULL);
	if (place == ELAPSED || place == PROGRAM) {
		qemu_plugin_register_vcpu_tb_exec_inline(theirs, 0,
							 &program_count, 1);
		return;
	}
	block = malloc(sizeof(*block));
	if (!block)
		abort();
	*block = (struct block){
		.next = blocks,
		.place = place,
		.address = address,
		.length = (uint32_t)qemu_plugin_tb_n_insns(theirs),
	};
	blocks = block;
	qemu_plugin_register_vcpu_tb_exec_cb(theirs, count, 0, block);
}

static const char *option(char **argv, int argc, const char *name)
{
	size_t length = strlen(name);

	for (int i = 0; i < argc; i++)
		if (!strncmp(argv[i], name, length) && argv[i][length] == '=')
			return argv[i] + length + 1;
	return "";
}

static bool map_file(struct file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	file->size = (size_t)lseek(fd, 0, SEEK_END);
	file->bytes = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	return file->bytes != MAP_FAILED;
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	(void)info;
	for (int place = 0; place < NR_FILES; place++)
		if (!map_file(&files[place], option(argv, argc, names[place])))
			return -1;
	mark = (uint32_t)strtoul(option(argv, argc, "mark"), NULL, 16);
	out = fopen(option(argv, argc, "out"), "we");
	if (!out)
		return -1;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
