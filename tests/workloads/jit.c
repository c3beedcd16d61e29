// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: jit SHAPE MILLISECONDS
 *
 * Runs copies of a loop in anonymous memory, as jit_a and then for a third as
 * long as jit_b. SHAPE says how it tells of them:
 *
 *   map      in /tmp/perf-PID.map, which it prints the name of
 *   dump     in ./jit-PID.dump
 *   reuse    as map, but jit_b replaces jit_a at the same address
 *   rewrite  as reuse, but it writes the list anew
 *   replace  as reuse, but it deletes the list and writes another
 *   crowded  as map, among many functions that are listed from the top down
 *   shared   as map, but the memory is shared, so a deleted file backs it
 *   link, hardlink, foreign, stale
 *            as map, but in a file that is not to be trusted
 *   moved    not at all: it puts its own code on anonymous memory
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define BURN_CLOCK CLOCK_PROCESS_CPUTIME_ID
#include "tests/workloads/sampling/burn.h"

#define PAGE 4096
#define CODE_SIZE 1024
#define LOOPS_PER_CALL 2000
#define NOBODY 65534
#define CROWD 50000

typedef void loop(uint32_t loops);

static const char *shape;
static char path[64];
static int list;

/* It calls nothing and has no constants, so it runs anywhere. */
static DISTINCT __attribute__((aligned(PAGE))) void original(uint32_t loops)
{
	burn_loops(loops);
}

static int is(const char *name)
{
	return !strcmp(shape, name);
}

static void put(const void *bytes, size_t size)
{
	if (write(list, bytes, size) != (ssize_t)size)
		err(1, "%s", path);
}

static void open_dump(void)
{
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header) };

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	list = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
	put(header, sizeof(header));
	if (mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, list, 0) == MAP_FAILED)
		err(1, "%s", path);
}

static void open_map(void)
{
	char other[sizeof(path) + 8];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	snprintf(other, sizeof(other), "%s.other", path);
	unlink(path);
	if (is("link") && symlink(other, path))
		err(1, "%s", path);
	list = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
	if ((is("hardlink") && link(path, other)) ||
	    (is("foreign") && fchown(list, NOBODY, NOBODY)))
		err(1, "%s", path);
	puts(path);
}

static void dump_code(const char *code, const char *name)
{
	struct timespec now;
	struct {
		uint32_t type, size;
		uint64_t time_ns;
		uint32_t pid, tid;
		uint64_t mapping, start, code_size, index;
	} record = { .start = (uintptr_t)code, .code_size = CODE_SIZE };

	clock_gettime(CLOCK_MONOTONIC, &now);
	record.time_ns = (uint64_t)(now.tv_sec * NS_PER_SECOND + now.tv_nsec);
	record.size = (uint32_t)(sizeof(record) + strlen(name) + 1 + CODE_SIZE);
	put(&record, sizeof(record));
	put(name, strlen(name) + 1);
	put(code, CODE_SIZE);
}

static void list_crowd(void)
{
	FILE *stream = fdopen(dup(list), "a");

	if (!stream)
		err(1, "%s", path);
	for (unsigned int address = CROWD; address; address--)
		fprintf(stream, "%x 1 never_run\n", address);
	fclose(stream);
}

static void announce(const char *code, const char *name)
{
	const struct timespec long_ago[2] = { { .tv_sec = 1 },
					      { .tv_sec = 1 } };

	if (is("dump")) {
		dump_code(code, name);
		return;
	}
	if (is("rewrite") && ftruncate(list, 0))
		err(1, "%s", path);
	dprintf(list, "%lx 10 never_run\n%lx %x %s\n",
		(unsigned long)code + CODE_SIZE, (unsigned long)code, CODE_SIZE,
		name);
	if (is("stale"))
		futimens(list, long_ago);
}

/* The lowest bit of a function's address may select its instruction set. */
static char *original_code(void)
{
	return (char *)original - (uintptr_t)original % 2;
}

static char *copy_original(char *to, size_t size)
{
	memcpy(to, original_code(), size);
	__builtin___clear_cache(to, to + size);
	return to;
}

static DISTINCT void run(char *code, int64_t duration_ns)
{
	int64_t deadline = now_ns() + duration_ns;
	loop *function = (loop *)(code + (uintptr_t)original % 2);

	while (now_ns() < deadline)
		function(LOOPS_PER_CALL);
}

int main(int argc, char **argv)
{
	int64_t quarter_ns;
	char *memory;

	if (argc != 3)
		return 2;
	shape = argv[1];
	memory = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
		      (is("shared") ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS,
		      -1, 0);
	if (memory == MAP_FAILED)
		err(1, "no memory for the code");
	quarter_ns = strtol(argv[2], NULL, 10) * NS_PER_MS / 4;
	if (is("moved")) {
		if (mremap(copy_original(memory, PAGE), PAGE, PAGE,
			   MREMAP_MAYMOVE | MREMAP_FIXED,
			   original_code()) == MAP_FAILED)
			err(1, "cannot move the code");
		run(original_code(), 4 * quarter_ns);
		return 0;
	}
	if (is("dump"))
		open_dump();
	else
		open_map();
	if (is("crowded"))
		list_crowd();
	announce(copy_original(memory, CODE_SIZE), "jit_a");
	run(memory, 3 * quarter_ns);
	if (is("replace"))
		open_map();
	else if (!is("reuse") && !is("rewrite"))
		memory += PAGE / 2;
	announce(copy_original(memory, CODE_SIZE), "jit_b");
	run(memory, quarter_ns);
	return 0;
}
