/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes JSON. `key` is NULL inside an array. Strings are made valid UTF-8, and
 * are safe inside an HTML script element and on a terminal.
 */
#ifndef TP_COMMON_JSON_H
#define TP_COMMON_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
	FILE *file;
	unsigned int lines; /* items this shallow get a line each */
	unsigned int depth;
	bool follows; /* the next item needs a comma */
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* A NULL `value` is null. */
void json_string(struct json *json, const char *key, const char *value);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_double(struct json *json, const char *key, double value);
void json_fixed(struct json *json, const char *key, double value, int decimals);
void json_bool(struct json *json, const char *key, bool value);

#endif
