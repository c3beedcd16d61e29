// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Android's kernels export dentry_open() in a namespace, which a module must
 * declare. Its name varies, so objects.mk reads it from Module.symvers.
 */
#include <linux/module.h>

/* MODULE_IMPORT_NS() takes a word in some kernels, and a string in others. */
#ifdef TP_VFS_NAMESPACE
MODULE_INFO(import_ns, __stringify(TP_VFS_NAMESPACE));
#endif
