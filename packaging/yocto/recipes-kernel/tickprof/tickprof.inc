# SPDX-License-Identifier: GPL-2.0-or-later
DESCRIPTION = "A profiler that samples from the timer interrupt, for CPUs \
whose counters cannot interrupt, or that have none."
LICENSE = "GPL-2.0-or-later & LGPL-2.1-or-later"
LIC_FILES_CHKSUM = "file://COPYING;md5=b234ee4d69f5fce4486a80fdaf4a4263 \
                    file://COPYING.LIB;md5=4fbd65380cdd255951079008b364516c"

FILESEXTRAPATHS:prepend := "${TICKPROF_DIST_DIR}:"
SRC_URI = "file://tickprof-${PV}.tar.gz"
# Releases unpack into UNPACKDIR from styhead on, and into WORKDIR before it.
S = "${@d.getVar('UNPACKDIR') or d.getVar('WORKDIR')}/tickprof-${PV}"
