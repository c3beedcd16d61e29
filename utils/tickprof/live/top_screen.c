// SPDX-License-Identifier: GPL-2.0-or-later
/* top on a terminal. */
#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "utils/tickprof/live/top.h"

#define HEADER_LINES 4
#define FOOTER_LINES 2
#define KEY_ESCAPE 27
#define KERNEL_COLOUR 1

struct screen {
	struct top *top;
	SCREEN *curses;
	size_t selected;
	size_t first_shown;
	uint32_t selected_function; /* TP_NONE: keep to the top row */
	bool paused;
	bool prompting;
	char typed[TOP_TEXT_SIZE];
	int warnings_fd; /* where standard error goes meanwhile */
	int stderr_fd;
	struct tp_buffer text;
};

static size_t table_height(void)
{
	return (size_t)TP_MAX(LINES - HEADER_LINES - FOOTER_LINES, 1);
}

static void draw_line(int line, attr_t style, const char *text)
{
	attrset((int)style);
	mvhline(line, 0, ' ' | style, COLS);
	/* What spills into the next line is drawn over, or cleared. */
	mvaddstr(line, 0, text);
	attrset(A_NORMAL);
	move(line + 1, 0);
	if (line + 1 < LINES)
		clrtobot();
}

static void draw_rows(struct screen *screen)
{
	const struct top *top = screen->top;
	size_t height = table_height();

	screen->first_shown = TP_MIN(screen->first_shown, screen->selected);
	if (screen->selected >= screen->first_shown + height)
		screen->first_shown = screen->selected - height + 1;
	for (size_t i = 0; i < height; i++) {
		size_t index = screen->first_shown + i;
		attr_t style = index == screen->selected ? A_REVERSE : A_NORMAL;

		if (index >= top->rows.count)
			break;
		if (top->rows.items[index].in_kernel)
			style |= (attr_t)COLOR_PAIR(KERNEL_COLOUR);
		tp_buffer_clear(&screen->text);
		top_put_row(&top->rows.items[index], &screen->text);
		draw_line(HEADER_LINES + (int)i, style,
			  tp_buffer_string(&screen->text));
	}
}

static void draw_footer(struct screen *screen)
{
	static const char *const orders[TOP_NR_ORDERS] = { "self", "total",
							   "name" };
	const struct top *top = screen->top;

	draw_line(LINES - 2, A_DIM, top->message);
	tp_buffer_clear(&screen->text);
	if (screen->prompting)
		tp_put_format(&screen->text,
			      "Process (a name, glob or pid; none for all): %s",
			      screen->typed);
	else
		tp_put_format(
			&screen->text,
			"Enter callers  Esc back  s sort (%s)  p process  i idle  Space %s  q quit",
			orders[top->order], screen->paused ? "go on" : "pause");
	draw_line(LINES - 1, A_BOLD, tp_buffer_string(&screen->text));
}

static void draw(struct screen *screen)
{
	const struct top *top = screen->top;

	erase();
	draw_line(0, A_BOLD,
		  *top->header[0] ? top->header[0] : "Waiting for samples...");
	draw_line(1, A_NORMAL, top->header[1]);
	draw_line(2, A_BOLD, top->header[2]);
	tp_buffer_clear(&screen->text);
	top_put_titles(top, &screen->text);
	draw_line(HEADER_LINES - 1, A_BOLD | A_UNDERLINE,
		  tp_buffer_string(&screen->text));
	draw_rows(screen);
	draw_footer(screen);
	refresh();
}

static void select_row(struct screen *screen, ptrdiff_t index)
{
	const struct top *top = screen->top;

	index = TP_MIN(index, (ptrdiff_t)top->rows.count - 1);
	screen->selected = (size_t)TP_MAX(index, 0);
	screen->selected_function =
		screen->selected ? top->rows.items[screen->selected].function :
				   TP_NONE;
}

/* The selection follows its function as the rows change places. */
static int refresh_rows(struct screen *screen)
{
	struct top *top = screen->top;
	int err = top_refresh(top);

	screen->selected = 0;
	for (size_t i = 0; i < top->rows.count; i++)
		if (top->rows.items[i].function == screen->selected_function)
			screen->selected = i;
	return err;
}

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == '\b' || key == 0x7f;
}

/* These two return whether the rows must be worked out anew. */
static bool type_key(struct screen *screen, int key)
{
	size_t length = strlen(screen->typed);

	if (is_enter(key))
		memcpy(screen->top->process, screen->typed, TOP_TEXT_SIZE);
	if (is_enter(key) || key == KEY_ESCAPE)
		screen->prompting = false;
	else if (is_backspace(key) && length)
		screen->typed[length - 1] = 0;
	else if (key >= ' ' && key < 0x7f && length + 1 < TOP_TEXT_SIZE)
		screen->typed[length] = (char)key;
	return !screen->prompting;
}

static bool change_view(struct screen *screen, int key)
{
	struct top *top = screen->top;

	if ((is_enter(key) || key == KEY_RIGHT || key == 'c') &&
	    top->rows.count && top->depth < TOP_MAX_DEPTH) {
		top->opened[top->depth++] =
			top->rows.items[screen->selected].function;
		screen->selected_function = TP_NONE;
	} else if ((key == KEY_ESCAPE || key == KEY_LEFT ||
		    is_backspace(key)) &&
		   top->depth) {
		screen->selected_function = top->opened[--top->depth];
	} else if (key == 's') {
		top->order = (top->order + 1) % TOP_NR_ORDERS;
		screen->selected_function = TP_NONE;
	} else if (key == 'i') {
		top->with_idle = !top->with_idle;
	} else {
		return false;
	}
	return true;
}

static bool press_key(struct screen *screen, int key)
{
	ptrdiff_t at = (ptrdiff_t)screen->selected;

	if (screen->prompting)
		return type_key(screen, key);
	if (key == KEY_UP || key == 'k')
		select_row(screen, at - 1);
	else if (key == KEY_DOWN || key == 'j')
		select_row(screen, at + 1);
	else if (key == KEY_PPAGE)
		select_row(screen, at - (ptrdiff_t)table_height());
	else if (key == KEY_NPAGE)
		select_row(screen, at + (ptrdiff_t)table_height());
	else if (key == KEY_HOME)
		select_row(screen, 0);
	else if (key == ' ')
		screen->paused = !screen->paused;
	else if (key == 'q')
		via_interrupt();
	else if (key == 'p' || key == '/')
		screen->prompting = true;
	memset(screen->typed, 0, TOP_TEXT_SIZE);
	return change_view(screen, key);
}

/* Anything on standard error would spoil the screen, so it comes here. */
static void collect_warnings(struct screen *screen)
{
	char bytes[TP_MESSAGE_SIZE];
	ssize_t got;

	while ((got = read(screen->warnings_fd, bytes, sizeof(bytes))) > 0)
		top_note(screen->top, bytes, (size_t)got);
}

static int open_screen(struct screen *screen)
{
	int warnings[2];

	screen->curses = newterm(NULL, stdout, stdin);
	if (!screen->curses)
		return tp_fail(
			&screen->top->via.error, -ENOTTY,
			"this kind of terminal is not known; set TERM, or use --batch");
	cbreak();
	noecho();
	curs_set(0);
	set_escdelay(50);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	if (screen->top->colour && has_colors() && start_color() == OK &&
	    use_default_colors() == OK)
		init_pair(KERNEL_COLOUR, COLOR_CYAN, -1);
	if (pipe2(warnings, O_CLOEXEC | O_NONBLOCK))
		return 0;
	screen->warnings_fd = warnings[0];
	screen->stderr_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	dup2(warnings[1], STDERR_FILENO);
	close(warnings[1]);
	return 0;
}

static void close_screen(struct screen *screen)
{
	if (screen->curses) {
		endwin();
		delscreen(screen->curses);
	}
	if (screen->warnings_fd >= 0) {
		dup2(screen->stderr_fd, STDERR_FILENO);
		close(screen->stderr_fd);
		close(screen->warnings_fd);
	}
	tp_buffer_free(&screen->text);
}

static int take_turn(struct screen *screen)
{
	struct top *top = screen->top;
	int err = via_wait(&top->via, STDIN_FILENO);
	int key;

	err = TP_MIN(err, 0);
	while (!err && (key = getch()) != ERR)
		if (press_key(screen, key))
			err = refresh_rows(screen);
	if (!err && top->has_news && !screen->paused)
		err = refresh_rows(screen);
	collect_warnings(screen);
	draw(screen);
	return err;
}

int top_run_screen(struct top *top)
{
	struct screen screen = {
		.top = top,
		.selected_function = TP_NONE,
		.warnings_fd = -1,
	};
	int err = 0;

	/* Until the board answers, the terminal may be needed for a password. */
	while (!err && !top->via.greeted)
		err = via_wait(&top->via, -1);
	if (!err && !top->via.ended)
		err = open_screen(&screen);
	while (!err && !top->via.ended)
		err = take_turn(&screen);
	close_screen(&screen);
	return err;
}
