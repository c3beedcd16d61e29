# SPDX-License-Identifier: GPL-2.0-or-later
SUMMARY = "tickprof's daemon and control command"
require tickprof.inc

inherit autotools pkgconfig systemd update-rc.d

EXTRA_OECONF = "--disable-host-tools"

# Installing a profiler must not start it. "at-boot" enables the service.
PACKAGECONFIG ??= ""
PACKAGECONFIG[at-boot] = ""

# The systemd class removes whichever of the two services the distribution lacks.
do_install:append() {
    oe_runmake DESTDIR=${D} systemdunitdir=${systemd_system_unitdir} install-systemd install-init
    mv ${D}${INIT_D_DIR}/S90tickprof ${D}${INIT_D_DIR}/${INITSCRIPT_NAME}
}

SYSTEMD_SERVICE:${PN} = "tickprof.service"
SYSTEMD_AUTO_ENABLE = "${@bb.utils.contains('PACKAGECONFIG', 'at-boot', 'enable', 'disable', d)}"

INITSCRIPT_NAME = "tickprof"
INITSCRIPT_PARAMS = "defaults 90 10"
INHIBIT_UPDATERCD_BBCLASS = "${@bb.utils.contains('PACKAGECONFIG', 'at-boot', '', '1', d)}"

CONFFILES:${PN} = "${sysconfdir}/tickprof.conf"
RRECOMMENDS:${PN} = "kernel-module-tickprof"
