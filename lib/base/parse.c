// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/parse.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "lib/base/macros.h"

#define DIGITS "0123456789"
#define MAX_TIME_PART 63
#define MILLI 1000ULL

struct unit {
	char suffix[4];
	uint64_t scale;
};

static unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return (unsigned int)(c - '0');
	if (c >= 'a' && c <= 'f')
		return (unsigned int)(c - 'a' + 10);
	if (c >= 'A' && c <= 'F')
		return (unsigned int)(c - 'A' + 10);
	return 16;
}

static int parse_digits(const char *text, size_t length, unsigned int base,
			uint64_t *value)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < length; i++) {
		unsigned int digit = digit_value(text[i]);

		if (digit >= base)
			return -EINVAL;
		if (__builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return -ERANGE;
	}
	*value = sum;
	return 0;
}

int tp_parse_u64(const char *text, unsigned int base, uint64_t *value)
{
	if ((base == 0 || base == 16) && !strncasecmp(text, "0x", 2)) {
		text += 2;
		base = 16;
	}
	if (!*text)
		return -EINVAL;
	return parse_digits(text, strlen(text), base ? base : 10, value);
}

int tp_parse_u32(const char *text, uint32_t max, uint32_t *value)
{
	uint64_t wide;
	int err = tp_parse_u64(text, 0, &wide);

	if (err)
		return err;
	if (wide > max)
		return -ERANGE;
	*value = (uint32_t)wide;
	return 0;
}

/* The first `length` bytes hold only digits and points. */
static int parse_decimal(const char *text, size_t length, uint64_t scale,
			 uint64_t *value)
{
	size_t whole_length = strspn(text, DIGITS);
	uint64_t whole, fraction = 0;
	int err;

	if (!length || (!whole_length && length == 1))
		return -EINVAL;
	for (size_t i = length; i > whole_length + 1; i--) {
		if (text[i - 1] == '.')
			return -EINVAL;
		fraction = (fraction + digit_value(text[i - 1]) * scale) / 10;
	}
	err = parse_digits(text, whole_length, 10, &whole);
	if (err)
		return err;
	if (__builtin_mul_overflow(whole, scale, &whole) ||
	    __builtin_add_overflow(whole, fraction, &whole))
		return -ERANGE;
	*value = whole;
	return 0;
}

static int parse_with_unit(const char *text, const struct unit *units,
			   size_t nr_units, uint64_t *value)
{
	size_t length = strspn(text, DIGITS ".");
	const char *suffix = text + length;

	if (suffix[0] == ' ' && suffix[1])
		suffix++;
	for (size_t i = 0; i < nr_units; i++)
		if (units[i].scale && !strcasecmp(suffix, units[i].suffix))
			return parse_decimal(text, length, units[i].scale,
					     value);
	return -EINVAL;
}

int tp_parse_scaled(const char *text, uint64_t scale, uint64_t *value)
{
	const struct unit bare = { "", scale };

	return parse_with_unit(text, &bare, 1, value);
}

int tp_parse_percent(const char *text, uint64_t scale, uint64_t *value)
{
	const struct unit units[] = { { "", scale }, { "%", scale } };

	return parse_with_unit(text, units, ARRAY_SIZE(units), value);
}

static int parse_time_part(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", TP_NS_PER_US },
		{ "\xc2\xb5s", TP_NS_PER_US },
		{ "ms", TP_NS_PER_MS },
		{ "s", TP_NS_PER_S },
		{ "m", 60 * TP_NS_PER_S },
		{ "min", 60 * TP_NS_PER_S },
		{ "h", 3600 * TP_NS_PER_S },
	};

	return parse_with_unit(text, units, ARRAY_SIZE(units), ns);
}

int tp_parse_time(const char *text, uint64_t bare_unit_ns, uint64_t *ns)
{
	uint64_t sum = 0, value;

	if (!text[strspn(text, DIGITS ".")])
		return tp_parse_scaled(
			text, strcmp(text, "0") ? bare_unit_ns : 1, ns);
	while (*text) {
		size_t length = strspn(text, DIGITS ".");
		char part[MAX_TIME_PART + 1] = "";
		int err;

		length += strcspn(text + length, DIGITS ".");
		if (length > MAX_TIME_PART)
			return -EINVAL;
		err = parse_time_part(memcpy(part, text, length), &value);
		if (err)
			return err;
		if (__builtin_add_overflow(sum, value, &sum))
			return -ERANGE;
		text += length;
	}
	*ns = sum;
	return 0;
}

int tp_parse_rate(const char *text, uint64_t *hz)
{
	static const struct unit units[] = {
		{ "Hz", MILLI },
		{ "k", 1000 * MILLI },
		{ "kHz", 1000 * MILLI },
	};
	uint64_t millihertz;

	if (parse_with_unit(text, units, ARRAY_SIZE(units), &millihertz))
		return tp_parse_u64(text, 0, hz);
	*hz = millihertz / MILLI;
	return millihertz % MILLI ? -EINVAL : 0;
}

int tp_parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	   { "B", 1 },	       { "K", 1 << 10 },
		{ "KB", 1 << 10 }, { "KiB", 1 << 10 }, { "M", 1 << 20 },
		{ "MB", 1 << 20 }, { "MiB", 1 << 20 }, { "G", 1 << 30 },
		{ "GB", 1 << 30 }, { "GiB", 1 << 30 },
	};

	return parse_with_unit(text, units, ARRAY_SIZE(units), bytes);
}
