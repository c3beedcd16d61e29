// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The daemon's unwinder, on made-up stacks of a RISC-V program: samples that
 * wait, and rules that are stored. Each stack must be the chain that made it.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "daemon/unwind/stored.h"
#include "daemon/unwind/unwind.h"
#include "lib/base/bytes.h"
#include "lib/base/io.h"
#include "lib/unwind/prepared.h"
#include "tests/unit/allocation.h"
#include "tests/unit/elf_image.h"
#include "tests/unit/unit.h"

#define NR_FUNCTIONS 2000U
/* After those comes one with no valid instruction. */
#define GARBAGE NR_FUNCTIONS
#define FUNCTION_BYTES 256U
/* In each function: where its call returns to, and a pc in its body. */
#define RETURN_OFFSET 12U
#define BODY_OFFSET 16U
#define MAX_CHAIN 12U
#define MAX_SAMPLES 3000U
#define NR_PROCESSES 3U
#define STACK_BYTES 8192U
#define STACK_TOP 0x7fff0000U
#define IMAGE_ID 7U
#define PLENTY 100000U
#define FAKE_DRIVER_FD 999

struct chain {
	uint32_t length;
	uint32_t functions[MAX_CHAIN]; /* outermost first */
	uint32_t nr_deliveries;
};

static char folder[PATH_MAX], program[PATH_MAX], learnt[PATH_MAX];
static struct images *images;
static struct unwinder *unwinder;
static struct chain chains[MAX_SAMPLES];
static uint32_t nr_chains, nr_wrong, nr_taught;
static uint8_t stacks[NR_PROCESSES][STACK_BYTES];
static uint64_t seed = 1;
static uint32_t reads_until_failure; /* 0: none fails */

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*): the linker's name */
int __wrap_ioctl(int fd, unsigned long request, void *argument);

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	const struct tickprof_rule_batch *batch = argument;

	if (fd == FAKE_DRIVER_FD && request == TICKPROF_IOC_TEACH)
		nr_taught += batch->nr_ranges;
	return 0;
}

/* Both names are wrapped, since the headers may choose either. */
ssize_t failing_pread(int fd, void *to, size_t size,
		      off_t offset) __asm__("__wrap_pread");
ssize_t failing_pread64(int fd, void *to, size_t size,
			off_t offset) __asm__("__wrap_pread64");

ssize_t failing_pread(int fd, void *to, size_t size, off_t offset)
{
	if (!reads_until_failure || --reads_until_failure)
		return preadv(fd, &(struct iovec){ to, size }, 1, offset);
	errno = EIO;
	return -1;
}

ssize_t failing_pread64(int fd, void *to, size_t size, off_t offset)
{
	return failing_pread(fd, to, size, offset);
}

static uint32_t frame_size(uint32_t function)
{
	return 16 * (1 + function * 7 % 31);
}

static uint32_t start_of(uint32_t function)
{
	return IMAGE_BODY + function * FUNCTION_BYTES;
}

static void put_function(struct elf_image *image, uint32_t function)
{
	uint32_t size = frame_size(function), slot = size - 8;
	const uint32_t code[] = {
		-size << 20 | 0x10113, /* addi sp, sp, -size */
		slot >> 5 << 25 | (slot & 31) << 7 | 0x113023, /* sd ra */
		0x000780e7, /* jalr a5 */
		0x00150513, /* addi a0, a0, 1 */
		0x00150513,
		slot << 20 | 0x13083, /* ld ra, slot(sp) */
		size << 20 | 0x10113, /* addi sp, sp, size */
		0x00008067, /* ret */
	};

	for (size_t i = 0; i < FUNCTION_BYTES / 4; i++)
		image_put(image, i < ARRAY_SIZE(code) ? code[i] : 0, 4);
}

static void write_file(const char *path, const void *bytes, size_t size)
{
	int fd;

	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	ck_assert_int_eq(tp_write_all(fd, bytes, size), 0);
	close(fd);
}

static void put_build_id(struct elf_image *image)
{
	image->extra_type = PT_NOTE;
	image->extra_offset = (uint32_t)image->bytes.size;
	image_put(image, sizeof(ELF_NOTE_GNU), 4);
	image_put(image, 8, 4);
	image_put(image, NT_GNU_BUILD_ID, 4);
	tp_put_bytes(&image->bytes, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU));
	image_put(image, 0x1111111111111111, 8);
	image->extra_size = (uint32_t)image->bytes.size - image->extra_offset;
}

static void write_program(bool has_build_id)
{
	struct elf_image image = { .machine = EM_RISCV, .is_64 = true };

	image_begin(&image);
	for (uint32_t function = 0; function < NR_FUNCTIONS; function++)
		put_function(&image, function);
	while (image.bytes.size < start_of(GARBAGE + 1))
		image_put(&image, 0, 4);
	if (has_build_id)
		put_build_id(&image);
	tp_elf_close(image_open(&image));
	write_file(program, image.bytes.data, image.bytes.size);
	tp_buffer_free(&image.bytes);
}

/* The folder lies beside this program, whose mount it may keep busy. */
static void make_program(void)
{
	char self[PATH_MAX];

	ck_assert_ptr_nonnull(realpath("/proc/self/exe", self));
	tp_format_path(folder, "%s/unwinder-XXXXXX", dirname(self));
	ck_assert_ptr_nonnull(mkdtemp(folder));
	tp_format_path(program, "%s/program", folder);
	tp_format_path(learnt, "%s/learnt", folder);
	setenv(STORED_DIR_VARIABLE, learnt, 1);
	unsetenv(TP_PREPARED_DIR_VARIABLE);
	write_program(false);
}

static int remove_entry(const char *path, const struct stat *status, int kind,
			struct FTW *place)
{
	return remove(path);
}

static void remove_program(void)
{
	nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* The outermost function returns to zero, which ends each stack as a bad frame. */
static void check_sample(void *data, const struct tp_sample *sample)
{
	struct chain *chain = &chains[sample->time_ns];
	uint8_t end = chain->functions[0] == GARBAGE ? TICKPROF_END_NO_RULE :
						       TICKPROF_END_BAD_FRAME;
	bool is_right = sample->nr_frames == chain->length &&
			sample->stack_end == end &&
			sample->weights[0] == sample->time_ns + 1 &&
			sample->weights[2] == sample->pid &&
			sample->comm[0] == (char)('a' + sample->pid);

	for (uint32_t i = 0; is_right && i < chain->length; i++) {
		uint32_t start =
			start_of(chain->functions[chain->length - 1 - i]);

		is_right =
			sample->frames[i] ==
			(i ? tp_frame_pack(IMAGE_ID, start + RETURN_OFFSET, 0) :
			     tp_frame_pack(IMAGE_ID, start + BODY_OFFSET,
					   TICKPROF_FRAME_EXACT));
	}
	nr_wrong += !is_right;
	chain->nr_deliveries++;
}

static const struct sample_sink sink = { .sample = check_sample };

static void begin_recording(uint32_t max_waiting, bool may_learn)
{
	struct tp_image image = { .id = IMAGE_ID,
				  .kind = TICKPROF_IMAGE_FILE,
				  .name = program };
	int fd = open(program, O_RDONLY | O_CLOEXEC);
	struct stat status;

	ck_assert_int_eq(fstat(fd, &status), 0);
	image.size = (uint64_t)status.st_size;
	image.mtime_ns = file_mtime_ns(&status);
	images = images_new();
	ck_assert_int_eq(images_add(images, &image, fd), IMAGE_ID);
	close(fd);
	unwinder = unwinder_new(images, FAKE_DRIVER_FD);
	unwinder_allow(unwinder, max_waiting, may_learn ? UNWIND_NO_LIMIT : 0);
	nr_chains = nr_taught = 0;
}

static uint32_t nr_waiting(void)
{
	return unwinder_backlog(unwinder).nr_samples;
}

/* Every sample must have come out once, and right. */
static void end_recording(void)
{
	unwinder_work(unwinder, &sink, UNWIND_NO_LIMIT);
	ck_assert_uint_eq(nr_waiting(), 0);
	for (uint32_t i = 0; i < nr_chains; i++)
		nr_wrong += chains[i].nr_deliveries != 1;
	ck_assert_uint_eq(nr_wrong, 0);
	unwinder_free(unwinder);
	images_free(images);
}

/* Stale words stay on the stack, as on a real one, and a few others change. */
static uint32_t build_stack(uint8_t *stack, const struct chain *chain,
			    uint64_t base)
{
	uint64_t return_address = 0;
	uint32_t sp = STACK_BYTES - 8;

	for (int i = 0; i < 4; i++)
		stack[random_below(&seed, sp)] = (uint8_t)random_next(&seed);
	for (uint32_t i = 0; i < chain->length; i++) {
		tp_store(stack + sp - 8, return_address, 8, TP_HOST_BIG_ENDIAN);
		sp -= frame_size(chain->functions[i]);
		return_address =
			base + start_of(chain->functions[i]) + RETURN_OFFSET;
	}
	return sp;
}

static void sample_chain(uint32_t pid, struct chain chain)
{
	struct tickprof_mapping mapping = { .start = 0x1000000ULL * (pid + 1),
					    .image = IMAGE_ID };
	uint32_t sp = build_stack(stacks[pid], &chain, mapping.start);
	struct tickprof_stack_copy *copy =
		malloc(sizeof(*copy) + STACK_BYTES - sp);
	uint64_t weights[] = { nr_chains + 1, 0, pid }, frame;
	char comm[] = { (char)('a' + pid), 0 };
	struct tp_sample sample = { .time_ns = nr_chains,
				    .pid = pid,
				    .comm = comm,
				    .nr_frames = 1,
				    .frames = &frame,
				    .weights = weights };

	mapping.end = mapping.start + start_of(GARBAGE + 1);
	*copy = (struct tickprof_stack_copy){
		.pc = mapping.start +
		      start_of(chain.functions[chain.length - 1]) + BODY_OFFSET,
		.regs[TICKPROF_REG_SP] = STACK_TOP - STACK_BYTES + sp,
		.abi = TICKPROF_ABI_RISCV64,
		.flags = TICKPROF_COPY_EXACT,
		.size = STACK_BYTES - sp,
	};
	memcpy(copy->bytes, stacks[pid] + sp, copy->size);
	frame = TICKPROF_FRAME_RAW | TICKPROF_FRAME_EXACT | copy->pc;
	chains[nr_chains++] = chain;
	unwinder_take(unwinder,
		      &(struct unfinished_sample){
			      .sample = &sample,
			      .copy = copy,
			      .maps = &(struct mappings){ &mapping, 1, 1 },
			      .nr_weights = ARRAY_SIZE(weights),
			      .max_frames = TICKPROF_MAX_DEPTH },
		      &sink);
	free(copy);
}

#define SAMPLE(...)                                                            \
	sample_chain(0, (struct chain){ .length = ARRAY_SIZE((                 \
						(uint32_t[]){ __VA_ARGS__ })), \
					.functions = { __VA_ARGS__ } })

/* Each process keeps some of its outer frames from one sample to the next. */
static void sample_at_random(void)
{
	static struct chain last[NR_PROCESSES];
	uint32_t pid =
		random_below(&seed, 8) ? 0 : random_below(&seed, NR_PROCESSES);
	struct chain *chain = &last[pid];
	uint32_t kept = random_below(&seed, chain->length + 1);

	chain->length = 1 + random_below(&seed, MAX_CHAIN);
	for (; kept < chain->length; kept++)
		chain->functions[kept] = random_below(&seed, NR_FUNCTIONS);
	sample_chain(pid, *chain);
}

/* With no sample waiting, a few, or as many as memory allows. */
START_TEST(stacks_are_right_however_long_they_wait)
{
	static const uint32_t limits[] = { 0, 50, PLENTY, PLENTY };
	uint32_t most_waiting = 0, fullest = 0;

	begin_recording(limits[_i], _i != 3);
	while (nr_chains < MAX_SAMPLES) {
		sample_at_random();
		most_waiting = TP_MAX(most_waiting, nr_waiting());
		fullest = TP_MAX(fullest,
				 unwinder_backlog(unwinder).full_permille);
		if (nr_chains % 100 == 0)
			unwinder_work(unwinder, &sink, 0);
	}
	ck_assert_uint_le(most_waiting, limits[_i]);
	ck_assert_uint_ge(most_waiting, TP_MIN(limits[_i], 100));
	ck_assert_uint_le(fullest, 1000);
	if (_i == 3)
		ck_assert_uint_ge(fullest, 990);
	end_recording();
}
END_TEST

START_TEST(hot_code_is_learnt_at_once_if_that_is_allowed)
{
	begin_recording(PLENTY, false);
	for (int i = 0; i < 20; i++)
		SAMPLE(1, 2, 3);
	unwinder_end_round(unwinder);
	ck_assert_uint_eq(nr_waiting(), 20);
	ck_assert_uint_eq(nr_taught, 0);

	unwinder_allow(unwinder, PLENTY, UNWIND_NO_LIMIT);
	for (int i = 0; i < 100; i++)
		SAMPLE(1, 2, 3);
	SAMPLE(1, 2, 500);
	unwinder_end_round(unwinder);
	ck_assert_uint_eq(nr_waiting(), 21);
	ck_assert_uint_ge(nr_taught, 3);

	unwinder_work(unwinder, &sink, 0);
	ck_assert_uint_eq(nr_waiting(), 20);
	end_recording();
}
END_TEST

START_TEST(very_hot_code_is_learnt_with_no_credit)
{
	begin_recording(PLENTY, false);
	for (int i = 0; i < 1000; i++)
		SAMPLE(1, 2, 3);
	unwinder_end_round(unwinder);
	ck_assert_uint_le(nr_waiting(), 50);
	ck_assert_uint_ge(nr_taught, 3);
	end_recording();
}
END_TEST

START_TEST(a_sample_outlives_its_file)
{
	begin_recording(PLENTY, true);
	SAMPLE(1, 2, 3);
	unwinder_end_round(unwinder);
	ck_assert_uint_eq(nr_waiting(), 1);
	unlink(program);
	end_recording();
}
END_TEST

/* Records one sample, and tells whether all its rules were known beforehand. */
static bool is_remembered(void)
{
	bool was_known;

	begin_recording(PLENTY, false);
	SAMPLE(1, 2, 3);
	was_known = !nr_waiting();
	end_recording();
	return was_known;
}

static void find_stored_file(char *path)
{
	struct tp_names names = { 0 };

	ck_assert_int_eq(tp_list_tree(learnt, &names), 0);
	ck_assert_uint_eq(names.list.count, 1);
	tp_format_path(path, "%s", names.list.items[0]);
	tp_names_free(&names);
}

START_TEST(a_second_recording_teaches_only_what_is_hit)
{
	uint32_t nr_taught_first;

	begin_recording(0, true);
	for (uint32_t function = 0; function < NR_FUNCTIONS; function++)
		SAMPLE(0, function);
	end_recording();

	/* Function 1 was seen only as a leaf, but all of it has been learnt. */
	begin_recording(PLENTY, false);
	SAMPLE(0, 1, NR_FUNCTIONS - 1);
	unwinder_end_round(unwinder);
	nr_taught_first = nr_taught;
	for (uint32_t function = 0; function < NR_FUNCTIONS; function++)
		SAMPLE(0, function);
	unwinder_end_round(unwinder);
	ck_assert_uint_eq(nr_waiting(), 0);
	ck_assert_uint_gt(nr_taught_first, 20);
	ck_assert_uint_lt(nr_taught_first, nr_taught / 10);
	end_recording();
}
END_TEST

START_TEST(a_failure_is_remembered)
{
	for (uint32_t recording = 0; recording < 2; recording++) {
		begin_recording(PLENTY, false);
		SAMPLE(GARBAGE);
		ck_assert_uint_eq(nr_waiting(), !recording);
		end_recording();
	}
}
END_TEST

static void expect_replacement(void)
{
	ck_assert(!is_remembered());
	ck_assert(is_remembered());
}

START_TEST(a_damaged_file_is_ignored_and_replaced)
{
	struct tp_buffer file = { 0 };
	char path[PATH_MAX];

	expect_replacement();
	find_stored_file(path);
	ck_assert_int_eq(tp_read_file(path, 1 << 20, &file), 0);
	for (size_t at = 0; at < file.size; at += 4) {
		write_file(path, file.data, at);
		expect_replacement();
		file.data[at + at / 4 % 4] ^= 4;
		write_file(path, file.data, file.size);
		expect_replacement();
		file.data[at + at / 4 % 4] ^= 4;
	}
	tp_buffer_free(&file);
}
END_TEST

START_TEST(rules_of_another_build_are_ignored)
{
	char old_path[PATH_MAX], new_path[PATH_MAX], aside[PATH_MAX];
	int fd = open(program, O_WRONLY | O_CLOEXEC);

	expect_replacement();
	find_stored_file(old_path);
	tp_format_path(aside, "%s/aside", folder);
	ck_assert_int_eq(rename(old_path, aside), 0);
	ck_assert_int_eq(pwrite(fd, "new", 3, start_of(100)), 3);
	close(fd);
	expect_replacement();
	find_stored_file(new_path);
	ck_assert_str_ne(new_path, old_path);
	ck_assert_int_eq(rename(aside, new_path), 0);
	expect_replacement();
}
END_TEST

static void set_time(const char *path, time_t seconds)
{
	const struct timespec times[2] = { { .tv_sec = seconds },
					   { .tv_sec = seconds } };

	ck_assert_int_eq(utimensat(AT_FDCWD, path, times, 0), 0);
}

START_TEST(rules_of_a_rewritten_file_are_ignored_despite_its_build_id)
{
	write_program(true);
	expect_replacement();
	set_time(program, 1000);
	expect_replacement();
}
END_TEST

START_TEST(rules_are_learnt_again_when_prepared_ones_are_overwritten)
{
	char prepared[PATH_MAX], path[PATH_MAX];
	struct tp_buffer file = { 0 };

	write_program(true);
	tp_format_path(prepared, "%s/prepared", folder);
	tp_format_path(path, "%s/1111111111111111.rules", prepared);
	ck_assert_int_eq(mkdir(prepared, 0700), 0);
	setenv(TP_PREPARED_DIR_VARIABLE, prepared, 1);
	tp_prepared_put_header(&file);
	write_file(path, file.data, file.size);
	tp_buffer_free(&file);
	expect_replacement();
	set_time(path, 1000);
	expect_replacement();
}
END_TEST

/* Fails the nth read or allocation of one sample. False if it made fewer. */
static bool sample_with_failure(bool of_read, uint32_t nth)
{
	bool has_struck;

	begin_recording(0, false);
	if (of_read)
		reads_until_failure = nth;
	else
		fail_allocation(nth);
	SAMPLE(100, 200, 300);
	has_struck = !reads_until_failure && !suspend_allocation_failure();
	reads_until_failure = 0;
	nr_wrong = 0; /* that one sample may be cut */
	unwinder_end_round(unwinder);
	SAMPLE(100, 200, 300);
	end_recording();
	return has_struck;
}

START_TEST(a_passing_failure_is_not_remembered)
{
	uint32_t nth = 0;
	bool has_struck;

	write_program(true);
	do {
		set_time(program, 1000 + nth);
		has_struck = sample_with_failure(_i, ++nth);
		begin_recording(0, false);
		SAMPLE(100, 200, 300);
		end_recording();
	} while (has_struck);
	ck_assert_uint_gt(nth, 4);
}
END_TEST

START_TEST(links_and_what_others_can_write_are_not_used)
{
	char path[PATH_MAX], aside[PATH_MAX];
	struct stat before, after;

	expect_replacement();
	find_stored_file(path);
	ck_assert_int_eq(stat(learnt, &before), 0);
	ck_assert_uint_eq(before.st_mode & 0777, 0700);
	ck_assert_int_eq(chmod(path, 0602), 0);
	expect_replacement();

	tp_format_path(aside, "%s/aside", folder);
	ck_assert_int_eq(rename(path, aside) || symlink(aside, path), 0);
	ck_assert_int_eq(stat(aside, &before), 0);
	expect_replacement();
	ck_assert_int_eq(stat(aside, &after), 0);
	ck_assert_uint_eq(file_mtime_ns(&after), file_mtime_ns(&before));

	ck_assert_int_eq(unlink(path) || mkfifo(path, 0600), 0);
	expect_replacement();

	ck_assert_int_eq(chmod(learnt, 0770), 0);
	ck_assert(!is_remembered());
	ck_assert_int_eq(chmod(learnt, 0700) || unlink(aside), 0);
	ck_assert_int_eq(rename(learnt, aside) || symlink(aside, learnt), 0);
	ck_assert(!is_remembered());
}
END_TEST

START_TEST(the_oldest_files_make_way)
{
	static const uint8_t filler[STORED_MAX_BYTES / 8];
	char paths[8][PATH_MAX];

	ck_assert_int_eq(mkdir(learnt, 0700), 0);
	for (int i = 0; i < 8; i++) {
		tp_format_path(paths[i], "%s/%d.learnt", learnt, i);
		write_file(paths[i], filler, sizeof(filler));
		set_time(paths[i], 1000 + i);
	}
	expect_replacement();
	for (int i = 0; i < 8; i++)
		ck_assert_int_eq(!access(paths[i], F_OK), i > 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, make_program, remove_program);
	tcase_add_loop_test(tests, stacks_are_right_however_long_they_wait, 0,
			    4);
	tcase_add_test(tests, hot_code_is_learnt_at_once_if_that_is_allowed);
	tcase_add_test(tests, very_hot_code_is_learnt_with_no_credit);
	tcase_add_test(tests, a_sample_outlives_its_file);
	tcase_add_test(tests, a_second_recording_teaches_only_what_is_hit);
	tcase_add_test(tests, a_failure_is_remembered);
	tcase_add_test(tests, a_damaged_file_is_ignored_and_replaced);
	tcase_add_test(tests, rules_of_another_build_are_ignored);
	tcase_add_test(
		tests,
		rules_of_a_rewritten_file_are_ignored_despite_its_build_id);
	tcase_add_test(
		tests,
		rules_are_learnt_again_when_prepared_ones_are_overwritten);
	tcase_add_loop_test(tests, a_passing_failure_is_not_remembered, 0, 2);
	tcase_add_test(tests, links_and_what_others_can_write_are_not_used);
	tcase_add_test(tests, the_oldest_files_make_way);
}
