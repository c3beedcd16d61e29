# SPDX-License-Identifier: GPL-2.0-or-later
SUMMARY = "tickprof's kernel driver"
require tickprof.inc

inherit module

EXTRA_OEMAKE += "-C ${STAGING_KERNEL_DIR} M=${S}/kernel"
MAKE_TARGETS = "modules"
MODULES_MODULE_SYMVERS_LOCATION = "kernel"
