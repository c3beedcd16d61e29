# SPDX-License-Identifier: GPL-2.0-or-later
SUMMARY = "tickprof's daemon and control command"
require tickprof.inc

inherit autotools bash-completion pkgconfig systemd

EXTRA_OECONF = "--disable-host-tools"

do_install:append() {
    if ${@bb.utils.contains('DISTRO_FEATURES', 'systemd', 'true', 'false', d)}; then
        oe_runmake DESTDIR=${D} systemdunitdir=${systemd_system_unitdir} install-systemd
    fi
}

SYSTEMD_SERVICE:${PN} = "tickprof.service"
SYSTEMD_AUTO_ENABLE = "disable"
RRECOMMENDS:${PN} = "kernel-module-tickprof"
