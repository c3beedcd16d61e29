// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/events/reasons.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/events/parser.h"
#include "portable/arch/list.h"

#define FOLDER(abi, name) \
	[abi] = TP_ARCH_IS_BUILT(abi) ? "spans/" #name : "spans/other",

static int parse_reason(struct tp_parser *parser, char *line)
{
	const char *number = tp_next_word(&line);
	const char *name = tp_next_word(&line);
	const char *more = tp_next_word(&line);
	const struct tp_parser *outermost = parser;
	struct tp_reason reason = { .name = name };
	uint64_t value;
	int result = tp_parse_tag_number(parser, "the reason", number, 0,
					 UINT32_MAX, &value);

	if (result)
		return result;
	if (!name || (more && *more != '#'))
		return tp_parser_fail(parser, "write a number and one name");
	result = tp_check_event_name(parser, name);
	if (result)
		return result;
	while (outermost->includer)
		outermost = outermost->includer;
	reason.table = outermost->place.path;
	reason.number = (uint32_t)value;
	if (!tp_vec_push(&parser->catalog->reasons, reason))
		return tp_parser_no_memory(parser);
	return 0;
}

const struct tp_grammar tp_reason_grammars[TICKPROF_NR_SPAN_KINDS] = {
	[TICKPROF_SPAN_IRQ] = { .file_name = "irq", .line = parse_reason },
	[TICKPROF_SPAN_SOFTIRQ] = { .file_name = "softirq",
				    .line = parse_reason },
	[TICKPROF_SPAN_SYSCALL] = { .file_name = "syscall",
				    .line = parse_reason },
	[TICKPROF_SPAN_KVM] = { .file_name = "kvm", .line = parse_reason },
};

const char *tp_span_kind_name(uint32_t kind)
{
	return kind < TICKPROF_NR_SPAN_KINDS ?
		       tp_reason_grammars[kind].file_name :
		       NULL;
}

static const char *folder_of(uint16_t abi)
{
	/* NOLINTNEXTLINE(bugprone-branch-clone): the row of "other" itself */
	static const char *const folders[] = { TP_FOR_EACH_ARCH(FOLDER) };

	return folders[abi < ARRAY_SIZE(folders) ? abi : TICKPROF_ABI_OTHER];
}

static int look_up(struct tp_catalog *catalog, uint32_t kind,
		   const struct tickprof_span_row *row, const char **name,
		   struct tp_error *error)
{
	struct tp_parser parser = {
		.catalog = catalog,
		.error = error,
		.grammar = &tp_reason_grammars[kind],
	};
	char path[PATH_MAX];
	int result;

	if (!tp_catalog_locate(catalog, folder_of(row->abi),
			       parser.grammar->file_name, path))
		return 0;
	result = tp_parse_table_file(&parser, path);
	tp_vec_for_each(reason, &catalog->reasons)
		if (reason->number == row->reason &&
		    !strcmp(reason->table, path)) {
			*name = reason->name;
			break;
		}
	return result;
}

int tp_reason_name(struct tp_catalog *catalog, uint32_t kind,
		   const struct tickprof_span_row *row, char *name,
		   struct tp_error *error)
{
	static const char *const details[TICKPROF_NR_DETAILS] = {
		[TICKPROF_DETAIL_MMIO_READ] = "mmio_read",
		[TICKPROF_DETAIL_MMIO_WRITE] = "mmio_write",
		[TICKPROF_DETAIL_PORT_READ] = "port_read",
		[TICKPROF_DETAIL_PORT_WRITE] = "port_write",
		[TICKPROF_DETAIL_HYPERCALL] = "hypercall",
		[TICKPROF_DETAIL_IDLE] = "idle",
		[TICKPROF_DETAIL_SPIN] = "spin",
	};
	const char *known =
		row->detail < TICKPROF_NR_DETAILS ? details[row->detail] : NULL;
	int result = known ? 0 : look_up(catalog, kind, row, &known, error);
	int size = (int)sizeof(row->name);

	if (known)
		snprintf(name, TP_REASON_NAME_SIZE, "%s", known);
	else if (*row->name && (row->reason & TICKPROF_REASON_OTHER_RANGE))
		snprintf(name, TP_REASON_NAME_SIZE, "%.*s", size, row->name);
	else if (*row->name)
		snprintf(name, TP_REASON_NAME_SIZE, "%u:%.*s", row->reason,
			 size, row->name);
	else
		snprintf(name, TP_REASON_NAME_SIZE, "%s_%u",
			 tp_span_kind_name(kind), row->reason);
	tp_make_printable(name);
	return result;
}
