/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The insides of a finder and its binaries. Private to lib/symbols. */
#ifndef TP_SYMBOLS_FINDER_H
#define TP_SYMBOLS_FINDER_H

#include "lib/base/intern.h"
#include "lib/symbols/file.h"
#include "lib/symbols/symbols.h"
#include "lib/symbols/symtab.h"
#include "lib/symbols/tree.h"

/* "build-id/", "content-id/" or "no-id/", and hexadecimal digits. */
#define TP_KEY_SIZE (16 + TP_ID_TEXT_SIZE)

struct tp_packed_file {
	char key[TP_KEY_SIZE];
	char *name;
	struct tp_blob bytes;
};

struct tp_source_remap {
	char *from;
	char *to;
};

struct tp_sources {
	TP_VEC(struct tp_source_remap) remaps;
	struct tp_names folders;
	struct tp_intern keys;
	TP_VEC(struct tp_source_text *) texts; /* by key; NULL: not found */
};

struct tp_finder {
	struct tp_log log;
	TP_VEC(struct tp_file_tree) sysroots;
	struct tp_names vmlinux;
	TP_VEC(struct tp_blob) bundles; /* mapped */
	TP_VEC(struct tp_packed_file) packed; /* inside the bundles */
	struct tp_intern keys;
	TP_VEC(struct tp_binary *) binaries; /* by key */
	TP_VEC(struct tp_code *) codes;
	struct tp_sources sources;
	unsigned int nr_stripped; /* binaries whose debug file is missing */
	struct tp_buffer stripped; /* all but the first, in words */
	struct tp_debuginfod *debuginfod;
};

/* How hard we have looked. Each step costs far more than the one before. */
enum tp_effort {
	TP_EFFORT_NONE,
	TP_EFFORT_USUAL_PATHS,
	TP_EFFORT_EVERYWHERE, /* whole trees, then debuginfod */
};

enum tp_need {
	TP_NEED_NAMES,
	TP_NEED_LINES,
};

struct tp_debuglink {
	char *name;
	char *folder; /* of the file that holds the link */
	uint32_t crc;
};

struct tp_binary {
	struct tp_finder *finder;

	/* What is sought. */
	char key[TP_KEY_SIZE];
	struct tp_id id;
	uint32_t kind; /* enum tickprof_image_kind */
	bool deleted;
	uint64_t size;
	uint64_t mtime_ns;
	char *name;
	char *kernel_release;

	/* The search. */
	enum tp_effort effort;
	bool explained;
	struct tp_debuglink link;
	struct tp_intern tried; /* paths */
	struct tp_buffer rejects; /* in words */
	unsigned int nr_rejects;
	bool differs_here; /* this machine has another file at its path */

	/* What was found. `code`, `symbols` and `debug` are among `files`. */
	TP_VEC(struct tp_file *) files;
	struct tp_file *code;
	struct tp_file *symbols;
	struct tp_file *debug;

	/* What has been read from that. */
	struct tp_symtab table;
	size_t nr_files_read;
	struct tp_symtab variables; /* for disassembly alone */
	bool variables_read;
	struct tp_file *mini_debug;
	bool stubs_read;
	bool debuginfo_tried;
	struct tp_debuginfo *debuginfo;
	bool starts_tried;
	struct tp_function_index *starts;
};

/* finder.c. The one binary for all images of a build. NULL: out of memory. */
struct tp_binary *tp_finder_binary(struct tp_finder *finder,
				   const struct tp_image *image,
				   const char *kernel_release);

/* search.c */
void tp_search(struct tp_binary *binary, enum tp_effort effort);
/* Takes the file as the binary itself, and looks for the rest by its id. */
void tp_search_adopt(struct tp_binary *binary, struct tp_file *file);
/* The file that dwz split off from the debug file. NULL if there is none. */
struct tp_binary *tp_search_shared_debug(struct tp_binary *binary);

/* explain.c. Warns, once, that a need was not met, and what would help. */
void tp_search_explain(struct tp_binary *binary, enum tp_need need);
/* Gives the one warning that was held back for many binaries. */
void tp_search_explain_rest(struct tp_finder *finder);

/* binary.c. Forget all binaries' debug data before freeing any. */
void tp_binary_forget(struct tp_binary *binary);
void tp_binary_free(struct tp_binary *binary);
/* The best file for its layout, looking everywhere if need be, or NULL. */
struct tp_file *tp_binary_file(struct tp_binary *binary);
/* As tp_binary_function(). The symbol lasts until the next query. */
const struct tp_symtab_entry *tp_binary_lookup(struct tp_binary *binary,
					       uint64_t address,
					       struct tp_function *function);
/* From the machine code alone. Both are file offsets. */
bool tp_binary_function_start(struct tp_binary *binary, uint64_t offset,
			      uint64_t *start);

/* code.c */
void tp_code_free(struct tp_code *code);
/* NULL for code that no file could hold. */
struct tp_binary *tp_code_binary(struct tp_code *code);

/* source.c */
void tp_sources_uninit(struct tp_sources *sources);

/* debuginfod.c. The caller frees the path. NULL: not asked, or not there. */
char *tp_debuginfod_fetch(struct tp_finder *finder, const struct tp_id *id,
			  bool executable);
char *tp_debuginfod_fetch_source(struct tp_finder *finder,
				 const struct tp_id *id, const char *file);
bool tp_debuginfod_wanted(void);
void tp_debuginfod_free(struct tp_debuginfod *client);

#endif
