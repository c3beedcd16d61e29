/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ELF files anywhere under one folder. Private to lib/symbols. */
#ifndef TP_SYMBOLS_TREE_H
#define TP_SYMBOLS_TREE_H

#include "lib/symbols/file.h"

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

/* Walks the folder, once. What cannot be read is left out. */
void tp_file_tree_index(struct tp_file_tree *tree);
void tp_file_tree_uninit(struct tp_file_tree *tree);

/* Reads the content id, if that is what `id` is and the file could have it. */
bool tp_tree_file_has_id(struct tp_tree_file *file, const struct tp_id *id);
/* Whether the path is of the module that is loaded under this name. */
bool tp_path_names_module(const char *path, const char *module);

#endif
