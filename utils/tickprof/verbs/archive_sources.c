// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/verbs/archive_sources.h"

#include "host/query/results/sheet.h"
#include "utils/common/message.h"

struct packer {
	struct tp_bundle_writer *writer;
	const struct tp_profile *profile;
	struct tp_intern seen; /* keys of source files */
	int nr_added;
	unsigned int nr_missing;
	const char *first_missing;
};

static int add_file(struct packer *packer, struct tp_binary *binary,
		    const char *file)
{
	const struct tp_source *source;
	char key[TP_SOURCE_KEY_SIZE];
	uint32_t unused;
	int result;

	tp_binary_source_key(binary, file, key);
	result = tp_intern_add_string(&packer->seen, key, &unused);
	if (result <= 0)
		return result;
	source = tp_binary_source(binary, file);
	if (!source) {
		if (!packer->nr_missing++)
			packer->first_missing = file;
		return 0;
	}
	if (source->newer)
		print_warning(
			"%s is newer than its binary, so its lines may have moved",
			source->path);
	packer->nr_added++;
	return tp_bundle_add_source(packer->writer, binary, file, source);
}

static int add_frame(struct packer *packer, uint32_t index)
{
	const struct tp_profile_frame *frame =
		&packer->profile->frames.items[index];
	struct tp_code *code = packer->profile->images.items[frame->image].code;
	struct tp_line chain[TP_MAX_INLINES];
	uint64_t address;
	struct tp_binary *binary =
		code ? tp_code_locate(code, frame->offset, &address) : NULL;
	size_t length = binary ? tp_binary_inlines(binary, address, chain) : 0;
	int err = 0;

	for (size_t i = 0; !err && i < length; i++)
		if (chain[i].file)
			err = add_file(packer, binary, chain[i].file);
	return err;
}

static int add_functions(struct packer *packer, const struct tp_sheet *sheet,
			 uint64_t threshold)
{
	double least = (double)sheet->columns.items[0].total *
		       (double)threshold / SHARE_SCALE;
	uint64_t most = 0;
	int err = 0;

	tp_vec_for_each(row, &sheet->rows)
		most = TP_MAX(most, *row->counts);
	tp_vec_for_each(row, &sheet->rows) {
		if (*row->counts < most && (double)*row->counts < least)
			continue;
		for (size_t i = 0; !err && i < row->details.count; i++)
			err = add_frame(packer, row->details.items[i].frame);
	}
	return err;
}

static void warn_of_missing(const struct packer *packer)
{
	if (packer->nr_missing == 1)
		print_warning(
			"cannot find %s; pass --source-dir DIR or --remap OLD=NEW",
			packer->first_missing);
	else if (packer->nr_missing)
		print_warning(
			"cannot find %u source files, such as %s; pass --source-dir DIR or --remap OLD=NEW",
			packer->nr_missing, packer->first_missing);
}

int add_hot_sources(struct tp_bundle_writer *writer, const struct input *input,
		    uint64_t threshold)
{
	struct packer packer = { .writer = writer, .profile = input->profile };
	struct tp_query query =
		input_query(input, TP_KEY_SYMBOL | TP_KEY_ADDRESS);
	struct tp_filter busy = { 0 };
	struct tp_sheet sheet = { 0 };
	int err = tp_filter_drop_idle(&busy, NULL);

	query.filter = &busy;
	if (!err)
		err = tp_sheet_build(&sheet, input->profile, &query, NULL);
	if (!err)
		err = add_functions(&packer, &sheet, threshold);
	if (!err)
		warn_of_missing(&packer);
	tp_sheet_uninit(&sheet);
	tp_filter_uninit(&busy);
	tp_intern_free(&packer.seen);
	return err ? err : packer.nr_added;
}
