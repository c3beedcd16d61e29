// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * elfutils' client, loaded only when it is wanted: it brings in curl and some
 * thirty other libraries, which would slow the start of every report.
 */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "host/symbols/private.h"

#define LIBRARY "libdebuginfod.so.1"

struct tp_debuginfod {
	void *client; /* NULL once it has proved to be of no use */
	void *(*begin)(void);
	void (*end)(void *client);
	int (*find_debuginfo)(void *client, const unsigned char *id, int size,
			      char **path);
	int (*find_executable)(void *client, const unsigned char *id, int size,
			       char **path);
	int (*find_source)(void *client, const unsigned char *id, int size,
			   const char *file, char **path);
	bool warned;
};

bool tp_debuginfod_wanted(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	return urls && urls[strspn(urls, " ")];
}

static bool resolve(void *library, const char *name, void *function)
{
	void *address = dlsym(library, name);

	memcpy(function, &address, sizeof(address));
	return address != NULL;
}

static struct tp_debuginfod *load_client(const struct tp_log *log)
{
	struct tp_debuginfod *self = calloc(1, sizeof(*self));
	void *library = self ? dlopen(LIBRARY, RTLD_LAZY) : NULL;

	if (library && resolve(library, "debuginfod_begin", &self->begin) &&
	    resolve(library, "debuginfod_end", &self->end) &&
	    resolve(library, "debuginfod_find_source", &self->find_source) &&
	    resolve(library, "debuginfod_find_debuginfo",
		    &self->find_debuginfo) &&
	    resolve(library, "debuginfod_find_executable",
		    &self->find_executable))
		self->client = self->begin();
	if (!self || !self->client)
		tp_warn(log,
			"DEBUGINFOD_URLS is set, but " LIBRARY
			" cannot be loaded; install elfutils' debuginfod client");
	return self;
}

static struct tp_debuginfod *get_client(struct tp_finder *finder,
					const struct tp_id *id)
{
	if (id->kind != TP_ID_BUILD || !tp_debuginfod_wanted())
		return NULL;
	if (!finder->debuginfod)
		finder->debuginfod = load_client(&finder->log);
	return finder->debuginfod && finder->debuginfod->client ?
		       finder->debuginfod :
		       NULL;
}

static char *take_answer(struct tp_finder *finder, int fd, char *path)
{
	if (fd >= 0) {
		close(fd);
		return path;
	}
	if (fd != -ENOENT && !finder->debuginfod->warned) {
		finder->debuginfod->warned = true;
		tp_warn(&finder->log, "debuginfod: %s; check DEBUGINFOD_URLS",
			strerror(-fd));
	}
	return NULL;
}

char *tp_debuginfod_fetch(struct tp_finder *finder, const struct tp_id *id,
			  bool executable)
{
	struct tp_debuginfod *self = get_client(finder, id);
	char *path = NULL;
	int fd;

	if (!self)
		return NULL;
	fd = (executable ? self->find_executable : self->find_debuginfo)(
		self->client, id->bytes, id->size, &path);
	return take_answer(finder, fd, path);
}

char *tp_debuginfod_fetch_source(struct tp_finder *finder,
				 const struct tp_id *id, const char *file)
{
	struct tp_debuginfod *self = get_client(finder, id);
	char *path = NULL;
	int fd;

	if (!self || file[0] != '/')
		return NULL;
	fd = self->find_source(self->client, id->bytes, id->size, file, &path);
	return take_answer(finder, fd, path);
}

void tp_debuginfod_free(struct tp_debuginfod *client)
{
	if (client && client->client)
		client->end(client->client);
	free(client);
}
