/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `top` shows, and the state that its keys change. */
#ifndef TICKPROF_LIVE_TOP_H
#define TICKPROF_LIVE_TOP_H

#include "lib/base/buffer.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/live/via.h"

#define TOP_TEXT_SIZE 256
#define TOP_MAX_DEPTH 64

enum top_order {
	TOP_BY_SELF,
	TOP_BY_TOTAL,
	TOP_BY_NAME,
	TOP_NR_ORDERS
};

struct top_row {
	uint32_t function; /* of the profile, so it outlasts a refresh */
	const char *name;
	const char *image;
	bool in_kernel;
	double self; /* in percent; for a caller, of the function's samples */
	double total;
};

struct top {
	struct via via;
	struct input input;
	uint64_t span_ns;
	/* What the user chose: */
	enum top_order order;
	bool with_idle;
	char process[TOP_TEXT_SIZE];
	unsigned int depth;
	uint32_t opened[TOP_MAX_DEPTH]; /* a function, its caller, and so on */
	/* What follows from that, after top_refresh(): */
	char header
		[3]
		[TOP_TEXT_SIZE]; /* the last is empty unless samples are missing */
	TP_VEC(struct top_row) rows;
	const char *opened_name; /* of the last function in `opened` */
	bool has_news;
	char message[TOP_TEXT_SIZE]; /* the last line from the board, or ours */
	struct tp_buffer
		notes; /* all such lines, for when the screen has gone */
	bool batch;
	bool colour;
};

/* Forgets what is older than the span, and fills in the header and rows. */
int top_refresh(struct top *top);
/* The heading of the table, and one row of it. Both are safe to print. */
void top_put_titles(const struct top *top, struct tp_buffer *text);
void top_put_row(const struct top_row *row, struct tp_buffer *text);

/* Keeps text that would have gone to standard error. */
void top_note(struct top *top, const void *bytes, size_t size);
/* Runs the screen until the recording ends. Errors are in top->via.error. */
int top_run_screen(struct top *top);

#endif
