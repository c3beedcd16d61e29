/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The insides of a finder and its binaries. Private to host/symbols. */
#ifndef TP_SYMBOLS_PRIVATE_H
#define TP_SYMBOLS_PRIVATE_H

#include "host/symbols/file/tables.h"
#include "host/symbols/symbols.h"
#include "lib/base/intern.h"

/* "build-id/", "content-id/" or "no-id/", and hexadecimal digits. */
#define TP_KEY_SIZE (16 + TP_ID_TEXT_SIZE)

struct tp_tree_file {
	char *path;
	struct tp_id id; /* its build id, or later perhaps its content id */
	bool packed; /* a compressed module, which only its name can find */
	bool content_read;
};

struct tp_file_tree {
	char *root;
	bool unlisted; /* the user did not name it */
	bool indexed;
	TP_VEC(struct tp_tree_file) files; /* the shallowest first */
};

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
	struct tp_intern split_paths;
	TP_VEC(struct tp_file *) split_files; /* by path; NULL: not there */
	struct tp_debuginfod *debuginfod;
};

/* How widely files have been searched for. Each step costs far more. */
enum tp_effort {
	TP_EFFORT_NONE,
	TP_EFFORT_USUAL_PATHS,
	TP_EFFORT_EVERYWHERE, /* whole trees, then debuginfod */
};

enum tp_need {
	TP_NEED_NOTHING,
	TP_NEED_NAMES,
	TP_NEED_LINES,
};

struct tp_debuglink {
	char *name;
	char *folder; /* of the file that holds the link */
	uint32_t crc;
};

/* A function so small that it may be no more than a jump. */
struct tp_jump {
	const char *raw_name;
	uint64_t from;
	uint64_t to;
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
	uint64_t wanted_size; /* of a copy that is sought for its layout */
	bool from_debuginfod; /* it supplied one of the files */
	struct tp_debuglink link;
	struct tp_intern tried; /* paths */
	struct tp_buffer rejects; /* for the warning */
	unsigned int nr_rejects;
	bool differs_here; /* this machine has another file at its path */

	/* For its warning. */
	enum tp_need unmet;
	char *fault; /* the whole text, if a file was found but does not fit */
	uint64_t samples;
	uint64_t unnamed_samples;
	bool explained;

	/* What was found. `code`, `symbols` and `debug` are among `files`. */
	TP_VEC(struct tp_file *) files;
	struct tp_file *code;
	struct tp_file *symbols;
	struct tp_file *debug;
	struct tp_carrier *carrier; /* NULL until one is sought */

	/* What has been read from that. */
	struct tp_symtab table;
	size_t nr_files_read;
	struct tp_symtab variables; /* for disassembly alone */
	bool variables_read;
	struct tp_file *mini_debug;
	bool stubs_read;
	bool go_sought;
	struct tp_go_info *go; /* NULL unless it is a Go program */
	bool debuginfo_tried;
	struct tp_debuginfo *debuginfo;
	TP_VEC(struct tp_file *) split_files; /* in use; the finder owns them */
	char *missing_split; /* the first .dwo file that was not found */
	bool split_explained;
	bool jumps_read;
	TP_VEC(struct tp_jump) jumps;
	bool starts_tried;
	struct tp_elf *starts_reader; /* lib/unwind reads through lib/elf */
	struct tp_function_index *starts;
};

/* finder.c. The one binary for all images of a build. NULL: out of memory. */
struct tp_binary *tp_finder_binary(struct tp_finder *finder,
				   const struct tp_image *image,
				   const char *kernel_release);

/* tree.c. The ELF files anywhere under one folder. */
/* Walks the folder, once. What cannot be read is left out. */
void tp_file_tree_index(struct tp_file_tree *tree);
/* Appends the path of every file that such a walk would consider. */
void tp_file_tree_list(const char *root, struct tp_names *paths);
void tp_file_tree_uninit(struct tp_file_tree *tree);

/* Reads the content id, if that is what `id` is and the file could have it. */
bool tp_tree_file_has_id(struct tp_tree_file *file, const struct tp_id *id);
/* Whether the path is of the module that is loaded under this name. */
bool tp_path_names_module(const char *path, const char *module);

/* search.c */
void tp_search(struct tp_binary *binary, enum tp_effort effort);
/* Takes the file as the binary itself, and looks for the rest by its id. */
void tp_search_adopt(struct tp_binary *binary, struct tp_file *file);
/* The copy of the binary that has this size, wherever it lies, or NULL. */
const struct tp_file *tp_search_copy(struct tp_binary *binary, uint64_t size);
/* The file that dwz split off from the debug file. NULL if there is none. */
struct tp_binary *tp_search_shared_debug(struct tp_binary *binary);

/* carrier.c. As tp_code_find_member() and tp_code_find_original(). */
bool tp_carrier_find_member(struct tp_binary *binary, uint64_t offset,
			    struct tp_home *home);
bool tp_carrier_find_original(struct tp_binary *binary, uint64_t address,
			      struct tp_home *home);
/* The file in which those found code, for a bundle. It borrows `key`. */
bool tp_carrier_file(const struct tp_binary *binary, char key[TP_KEY_SIZE],
		     struct tp_found_file *file);
void tp_carrier_free(struct tp_carrier *carrier); /* NULL is harmless */

/* split_files.c. The function of a tp_split_finder whose data is a binary. */
void tp_split_find(void *data, const struct tp_split_request *request);
/* Warns, once, if a unit was not found. */
void tp_split_explain(struct tp_binary *binary);
/* As tp_code_for_each_file(), for the .dwo and .dwp files. */
int tp_split_for_each_file(struct tp_binary *binary,
			   int (*visit)(void *data,
					const struct tp_found_file *file),
			   void *data);

/* explain.c. Both prepare the binary's warning, which waits for a flush. */
void tp_search_explain(struct tp_binary *binary, enum tp_need need);
void tp_explain_fault(struct tp_binary *binary, const char *format, ...)
	TP_PRINTF(2, 3);

/* binary.c. Forget all binaries' debug data before freeing any. */
void tp_binary_forget(struct tp_binary *binary);
void tp_binary_free(struct tp_binary *binary);
/* The best file for its layout, looking everywhere if need be, or NULL. */
struct tp_file *tp_binary_file(struct tp_binary *binary);
/* As tp_binary_function(). The symbol lasts until the next query. */
const struct tp_symtab_entry *tp_binary_lookup(struct tp_binary *binary,
					       uint64_t address,
					       struct tp_function *function);
/* The address at which a function starts, from the machine code alone. */
bool tp_binary_function_start(struct tp_binary *binary, uint64_t address,
			      uint64_t *start);
/* Looks everywhere for debug data, and warns if there is none. */
struct tp_debuginfo *tp_binary_debuginfo(struct tp_binary *binary);

/* fold.c. Renames an entry whose code several functions share. */
void tp_fold_check(struct tp_binary *binary, struct tp_symtab_entry *entry);

/* code.c */
void tp_code_free(struct tp_code *code);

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
