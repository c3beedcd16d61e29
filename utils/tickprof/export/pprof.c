// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * pprof's profile.proto, gzipped. Protocol buffers allow fields in any order,
 * so each is written as it comes, and the table of strings last.
 */
#include <errno.h>
#include <zlib.h>

#include "lib/base/text.h"
#include "utils/tickprof/export/export.h"
#include "utils/tickprof/export/protobuf.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define ZLIB_MEMORY_LEVEL 8
#define CHUNK_SIZE 65536

/* The field numbers of each message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DURATION = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT
};
enum {
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_LINE = 4
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYSTEM_NAME,
	FUNCTION_FILE
};

struct pprof {
	const struct tp_tree *tree;
	FILE *file;
	z_stream zip;
	struct tp_intern strings;
	struct tp_keys functions; /* ours, and a file */
	struct tp_keys mappings; /* images */
	struct tp_buffer top; /* of the profile, not yet compressed */
	struct tp_buffer message; /* one of its fields */
	struct tp_buffer inner; /* a field of that */
	struct tp_buffer text;
	bool failed;
};

static void ask(struct export *export)
{
	struct tp_query *query = &export->query;

	query->keys = TP_KEY_COMM | TP_KEY_CONTEXT | TP_KEY_CUT |
		      TP_KEY_SYMBOL | (export->lines ? TP_KEY_LINE : 0);
	add_other_measures(query, export->input->profile);
	if (query->measures[0] != TP_MEASURE_SAMPLES)
		query->measures[query->nr_measures++] = TP_MEASURE_SAMPLES;
}

static void compress_top(struct pprof *pprof, int flush)
{
	uint8_t chunk[CHUNK_SIZE];

	pprof->failed |= pprof->top.failed;
	pprof->zip.next_in = pprof->top.data;
	pprof->zip.avail_in = (uInt)pprof->top.size;
	do {
		pprof->zip.next_out = chunk;
		pprof->zip.avail_out = sizeof(chunk);
		deflate(&pprof->zip, flush);
		fwrite(chunk, 1, sizeof(chunk) - pprof->zip.avail_out,
		       pprof->file);
	} while (!pprof->zip.avail_out);
	tp_buffer_clear(&pprof->top);
}

static void end_message(struct pprof *pprof, unsigned int field)
{
	proto_move(&pprof->top, field, &pprof->message);
	if (pprof->top.size >= CHUNK_SIZE)
		compress_top(pprof, Z_NO_FLUSH);
}

static uint32_t string_id(struct pprof *pprof, const char *text)
{
	uint32_t id = 0;

	tp_buffer_clear(&pprof->text);
	tp_put_printable(&pprof->text, text ? text : "");
	pprof->failed |=
		pprof->text.failed ||
		tp_intern_add_string(&pprof->strings,
				     tp_buffer_string(&pprof->text), &id) < 0;
	return id;
}

static void put_string(struct pprof *pprof, unsigned int field,
		       const char *text)
{
	proto_number(&pprof->message, field, string_id(pprof, text));
}

static const char *type_name(const struct pprof *pprof, uint32_t measure)
{
	return measure == TP_MEASURE_TIME ?
		       clock_name(pprof->tree->profile) :
		       tp_profile_measure_name(pprof->tree->profile, measure);
}

static void add_type(struct pprof *pprof, unsigned int field, uint32_t measure)
{
	put_string(pprof, TYPE_NAME, type_name(pprof, measure));
	put_string(pprof, TYPE_UNIT,
		   measure == TP_MEASURE_TIME ? "nanoseconds" : "count");
	end_message(pprof, field);
}

static void add_header(struct pprof *pprof, struct export *export)
{
	const struct tp_profile *profile = pprof->tree->profile;
	const struct tp_summary *summary = &export->facts.summary;
	const struct tp_query *query = &export->query;

	string_id(pprof, "");
	for (uint32_t i = 0; i < query->nr_measures; i++)
		add_type(pprof, PROFILE_SAMPLE_TYPE, query->measures[i]);
	proto_number(&pprof->top, PROFILE_DEFAULT_TYPE,
		     string_id(pprof, type_name(pprof, query->measures[0])));
	proto_number(&pprof->top, PROFILE_TIME, summary->first_wall_ns);
	proto_number(&pprof->top, PROFILE_DURATION,
		     summary->account.duration_ns);
	add_type(pprof, PROFILE_PERIOD_TYPE, TP_MEASURE_TIME);
	if (profile->runs.count)
		proto_number(&pprof->top, PROFILE_PERIOD,
			     profile->runs.items[0].settings.period_ns);
	tp_vec_for_each(fact, &export->facts.list)
		proto_number(&pprof->top, PROFILE_COMMENT,
			     string_id(pprof, tp_buffer_string(&fact->text)));
}

/* Says that it has names, so that pprof seeks no binary on this machine. */
static uint32_t mapping_id(struct pprof *pprof, uint32_t index)
{
	const struct tp_image *image =
		&pprof->tree->profile->images.items[index].recorded;
	uint32_t id = 0;
	int added = tp_keys_add(&pprof->mappings, index, &id);

	pprof->failed |= added < 0;
	if (added <= 0)
		return id + 1;
	proto_number(&pprof->message, MAPPING_ID, id + 1);
	put_string(pprof, MAPPING_FILE, image->name);
	tp_put_hex(&pprof->inner, image->build_id.data, image->build_id.size);
	put_string(pprof, MAPPING_BUILD_ID, tp_buffer_string(&pprof->inner));
	tp_buffer_clear(&pprof->inner);
	proto_number(&pprof->message, MAPPING_HAS_FUNCTIONS, true);
	end_message(pprof, PROFILE_MAPPING);
	return id + 1;
}

static uint32_t function_id(struct pprof *pprof, const char *name,
			    const char *raw_name, const char *file)
{
	uint64_t key =
		tp_key_pair(string_id(pprof, name), string_id(pprof, file));
	uint32_t id = 0;
	int added = tp_keys_add(&pprof->functions, key, &id);

	pprof->failed |= added < 0;
	if (added <= 0)
		return id + 1;
	proto_number(&pprof->message, FUNCTION_ID, id + 1);
	put_string(pprof, FUNCTION_NAME, name);
	put_string(pprof, FUNCTION_SYSTEM_NAME, raw_name);
	put_string(pprof, FUNCTION_FILE, file);
	end_message(pprof, PROFILE_FUNCTION);
	return id + 1;
}

static void add_location(struct pprof *pprof, uint64_t id, uint32_t mapping,
			 uint32_t function, uint32_t line)
{
	proto_number(&pprof->message, LOCATION_ID, id);
	proto_number(&pprof->message, LOCATION_MAPPING, mapping);
	proto_number(&pprof->inner, LINE_FUNCTION, function);
	proto_number(&pprof->inner, LINE_NUMBER, line);
	proto_move(&pprof->message, LOCATION_LINE, &pprof->inner);
	end_message(pprof, PROFILE_LOCATION);
}

/* pprof names a profile after its first mapping. */
static void add_main_mapping(struct pprof *pprof)
{
	const struct tp_tree *tree = pprof->tree;

	for (uint32_t node = tree->first_root == TP_NONE ?
				     TP_NONE :
				     tree->first_child[tree->first_root];
	     node != TP_NONE; node = tree->first_child[node]) {
		uint32_t place = tp_node_label(tree, node);

		if (place_image(tree, place)->recorded.kind !=
		    TICKPROF_IMAGE_NONE) {
			mapping_id(pprof, tree->places.items[place].image);
			return;
		}
	}
}

/* Place i is location i + 1, and the one after those marks cut stacks. */
static void add_locations(struct pprof *pprof)
{
	const struct tp_tree *tree = pprof->tree;

	add_main_mapping(pprof);
	for (uint32_t i = 0; i < tree->places.count; i++) {
		const struct tp_profile_function *ours =
			place_function(tree, i);
		const struct tp_place *place = &tree->places.items[i];
		uint32_t mapping = mapping_id(pprof, place->image);
		uint32_t function = function_id(pprof, ours->name,
						ours->raw_name, place->file);

		add_location(pprof, i + 1, mapping, function, place->line);
	}
	add_location(pprof, tree->places.count + 1, 0,
		     function_id(pprof, TRUNCATED_LABEL, NULL, NULL), 0);
}

static void put_sample_label(struct pprof *pprof, const char *key,
			     const char *text)
{
	proto_number(&pprof->inner, LABEL_KEY, string_id(pprof, key));
	proto_number(&pprof->inner, LABEL_TEXT, string_id(pprof, text));
	proto_move(&pprof->message, SAMPLE_LABEL, &pprof->inner);
}

static void add_sample(struct pprof *pprof, uint32_t leaf)
{
	const struct tp_tree *tree = pprof->tree;
	const struct tp_group *group;
	uint32_t node = leaf;

	for (; tp_node_parent(tree, node) != TP_NONE;
	     node = tp_node_parent(tree, node))
		tp_put_uleb(&pprof->inner, tp_node_label(tree, node) + 1);
	group = &tree->groups.items[tp_node_label(tree, node)];
	if (group->cut)
		tp_put_uleb(&pprof->inner, tree->places.count + 1);
	proto_move(&pprof->message, SAMPLE_LOCATIONS, &pprof->inner);
	for (uint32_t i = 0; i < tree->nr_measures; i++)
		tp_put_uleb(&pprof->inner, tp_node_self(tree, leaf)[i]);
	proto_move(&pprof->message, SAMPLE_VALUES, &pprof->inner);
	put_sample_label(pprof, "comm", group->comm);
	put_sample_label(pprof, "context", tp_context_name(group->context));
	end_message(pprof, PROFILE_SAMPLE);
}

static int write_pprof(struct export *export)
{
	struct pprof pprof = { .tree = &export->tree, .file = export->file };

	if (deflateInit2(&pprof.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
			 ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fail_errno(-ENOMEM);
	add_header(&pprof, export);
	add_locations(&pprof);
	for (uint32_t node = 0; node < tp_tree_size(pprof.tree); node++)
		if (tp_node_has_self(pprof.tree, node))
			add_sample(&pprof, node);
	for (uint32_t i = 0; i < tp_intern_count(&pprof.strings); i++) {
		tp_put_text(&pprof.message, tp_intern_key(&pprof.strings, i));
		end_message(&pprof, PROFILE_STRING);
	}
	compress_top(&pprof, Z_FINISH);
	deflateEnd(&pprof.zip);
	tp_intern_free(&pprof.strings);
	tp_keys_free(&pprof.functions);
	tp_keys_free(&pprof.mappings);
	tp_buffer_free(&pprof.top);
	tp_buffer_free(&pprof.message);
	tp_buffer_free(&pprof.inner);
	tp_buffer_free(&pprof.text);
	return pprof.failed ? fail_errno(-ENOMEM) : 0;
}

const struct format pprof_format = {
	.name = "pprof",
	.suffix = ".pb.gz",
	.binary = true,
	.arguments = ARGUMENTS_ALWAYS,
	.ask = ask,
	.write = write_pprof,
};
