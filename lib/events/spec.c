// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "lib/events/choice.h"
#include "lib/events/parser.h"
#include "lib/options/option.h"

#define FORM "NAME[:COUNT[:UNITMASK[:KERNEL[:USER]]]]"

enum field {
	NAME,
	COUNT,
	UNIT_MASK,
	KERNEL,
	USER,
	NR_FIELDS
};

static int find_kind(const struct tp_catalog *catalog,
		     const struct tickprof_counter_info *pmu, const char *name,
		     struct tp_event_kind *kind, struct tp_error *error)
{
	const struct tp_event_kind *found = tp_catalog_find(
		catalog, tp_choice_index("default|cpu-cycles", name) < 0 ?
				 name :
				 "cycles");
	struct tp_event_kind raw = {
		.name = name,
		.description = "An event given by its code",
		.minimum = 1,
	};

	if (!found && !strncasecmp(name, "0x", 2) &&
	    !tp_parse_u32(name, UINT32_MAX, &raw.code))
		found = &raw;
	if (found && tp_event_differs_by_cpu(found, pmu))
		return tp_fail(
			error, -ENOENT,
			"cannot count '%.64s': this board has CPUs of several kinds, and each gives that code its own meaning; take all but one kind offline, in /sys/devices/system/cpu",
			name);
	if (!found || !tp_event_counters(found, pmu))
		return tp_fail_unknown_event(catalog, pmu, name, error);
	*kind = *found;
	return 0;
}

static int fail_mask(const struct tp_choice *choice,
		     const struct tp_mask_set *set, const char *text,
		     const char *cause, struct tp_error *error)
{
	struct tp_buffer known = { 0 };

	if (tp_mask_set_is_empty(set))
		return tp_fail(error, -EINVAL,
			       "%s takes no unit mask; give 0 in place of '%s'",
			       choice->kind.name, text);
	tp_vec_for_each(mask, &set->masks) {
		tp_put_format(&known, "%s0x%x", known.size ? ", " : "",
			      mask->value);
		if (mask->name)
			tp_put_format(&known, " (%s)", mask->name);
	}
	tp_fail(error, -EINVAL, "unit mask '%s' of %s %s; it takes %s %s", text,
		choice->kind.name, cause,
		set->type == TP_MASK_BITMASK ? "any sum of" : "one of",
		tp_buffer_string(&known));
	tp_buffer_free(&known);
	return -EINVAL;
}

static void take_mask(struct tp_choice *choice, const struct tp_unit_mask *mask)
{
	choice->unit_mask = mask->value;
	choice->extra = mask->extra;
	choice->unit_mask_description = mask->description;
}

/* Returns the number of entries that `value` could mean. */
static size_t choose_by_value(struct tp_choice *choice,
			      const struct tp_mask_set *set, uint32_t value)
{
	uint32_t covered = 0;
	size_t matches = 0;

	tp_vec_for_each(mask, &set->masks) {
		if (mask->value == value && !matches++)
			take_mask(choice, mask);
		if (!(mask->value & ~value))
			covered |= mask->value;
	}
	if (matches || set->type != TP_MASK_BITMASK || !value ||
	    covered != value)
		return matches;
	choice->unit_mask = value;
	choice->unit_mask_description = "multiple flags";
	return 1;
}

static bool choose_by_name(struct tp_choice *choice,
			   const struct tp_mask_set *set, const char *name)
{
	tp_vec_for_each(mask, &set->masks)
		if (mask->name && !strcasecmp(mask->name, name)) {
			take_mask(choice, mask);
			return true;
		}
	return false;
}

static int choose_mask(struct tp_choice *choice, const struct tp_mask_set *set,
		       const char *text, struct tp_error *error)
{
	size_t matches = 0;
	uint32_t value = 1;

	if (*text && !isdigit((unsigned char)*text))
		matches = choose_by_name(choice, set, text);
	else if (!tp_parse_u32(text, UINT32_MAX, &value))
		matches = choose_by_value(choice, set, value);
	if (matches > 1)
		return fail_mask(choice, set, text,
				 "is ambiguous, so give its name", error);
	if (matches)
		return 0;
	/* Scripts write a mask of 0 just to fill the place before later fields. */
	if (*text && value)
		return fail_mask(choice, set, text, "is unknown", error);
	choice->unit_mask = set->default_value;
	choice->unit_mask_description = "multiple flags";
	if (set->default_name)
		choose_by_name(choice, set, set->default_name);
	else
		choose_by_value(choice, set, set->default_value);
	return 0;
}

static int choose_modes(struct tp_choice *choice, const char *spec,
			const char *const *fields, struct tp_error *error)
{
	for (size_t field = KERNEL; field <= USER; field++) {
		if (!strcmp(fields[field], "0"))
			choice->modes |= field == KERNEL ?
						 TICKPROF_COUNTER_NO_KERNEL :
						 TICKPROF_COUNTER_NO_USER;
		else if (*fields[field] && strcmp(fields[field], "1") != 0)
			return tp_fail(error, -EINVAL,
				       "event '%s': %s must be 0 or 1 in " FORM,
				       spec,
				       field == KERNEL ? "KERNEL" : "USER");
	}
	if (choice->modes ==
	    (TICKPROF_COUNTER_NO_KERNEL | TICKPROF_COUNTER_NO_USER))
		return tp_fail(
			error, -EINVAL,
			"event '%s' would count nothing; set KERNEL or USER to 1",
			spec);
	return 0;
}

static int choose_count(struct tp_choice *choice, const char *spec,
			const char *text, struct tp_error *error)
{
	if (*text && tp_parse_u64(text, 0, &choice->count))
		return tp_fail(
			error, -EINVAL,
			"event '%s': COUNT must be a whole number in " FORM,
			spec);
	if (!choice->count)
		choice->count = choice->kind.alias ?
					TP_DEFAULT_CYCLES_COUNT :
					TP_MAX(choice->kind.minimum, 1);
	return 0;
}

int tp_choice_parse(struct tp_catalog *catalog,
		    const struct tickprof_counter_info *pmu, const char *spec,
		    struct tp_choice *choice, struct tp_error *error)
{
	char *rest = tp_catalog_copy(catalog, spec, strlen(spec));
	const char *fields[NR_FIELDS];
	int result;

	*choice = (struct tp_choice){ 0 };
	if (!rest)
		return tp_fail_errno(error, -ENOMEM, "cannot read '%s'", spec);
	for (size_t field = 0; field < NR_FIELDS; field++)
		fields[field] = rest ? tp_trim(strsep(&rest, ":")) : "";
	if (rest || !*fields[NAME])
		return tp_fail(error, -EINVAL, "event '%s' is not " FORM, spec);
	/* perf's "cycles:u" and "cycles:k". */
	if (tp_choice_index("u|k", fields[COUNT]) >= 0) {
		fields[tolower(*fields[COUNT]) == 'u' ? KERNEL : USER] = "0";
		fields[COUNT] = "";
	}
	result = find_kind(catalog, pmu, fields[NAME], &choice->kind, error);
	if (!result)
		result = choose_count(choice, spec, fields[COUNT], error);
	/* Reports then know the event by the name that the user knows. */
	if (!result && choice->kind.generic &&
	    tp_choice_index(choice->kind.generic, fields[NAME]) >= 0)
		choice->kind.alias = fields[NAME];
	if (!result)
		result = choose_mask(choice,
				     tp_catalog_masks(catalog, &choice->kind),
				     fields[UNIT_MASK], error);
	return result ? result : choose_modes(choice, spec, fields, error);
}
