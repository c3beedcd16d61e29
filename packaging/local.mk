# SPDX-License-Identifier: GPL-2.0-or-later
EXTRA_DIST += GNUmakefile packaging

dkmsdir = $(prefix)/src/$(PACKAGE)-$(VERSION)
systemdunitdir = $(prefix)/lib/systemd/system
initscriptdir = $(sysconfdir)/init.d

# Service files are written for /usr/bin and /etc.
relocate = sed -e 's|/usr/bin/|$(bindir)/|g' -e 's|/etc/|$(sysconfdir)/|g'

.PHONY: board-kit install-dkms install-config install-systemd install-init

board-kit:
	@+$(SHELL) $(srcdir)/packaging/kit/board-kit

EXTRA_PROGRAMS = packaging/kit/tickctl packaging/kit/tickprofd
packaging_kit_tickctl_SOURCES = packaging/kit/tickctl.c
kit_objects = $(filter-out daemon/main.o oprofile/control/main.o, \
	$(tickctl_OBJECTS) $(tickprofd_OBJECTS))
packaging_kit_tickctl_LDADD = $(kit_objects) $(board_ldadd)
packaging_kit_tickctl_DEPENDENCIES = $(packaging_kit_tickctl_LDADD)
packaging_kit_tickctl_LDFLAGS = $(tickprofd_LDFLAGS)
packaging_kit_tickprofd_SOURCES = packaging/kit/tickprofd.c

install-dkms:
	$(MKDIR_P) "$(DESTDIR)$(dkmsdir)"
	for file in $$($(SHELL) $(srcdir)/packaging/module-sources); do \
		$(MKDIR_P) "$(DESTDIR)$(dkmsdir)/$${file%/*}" && \
		$(INSTALL_DATA) $(srcdir)/$$file "$(DESTDIR)$(dkmsdir)/$$file" || exit; \
	done
	sed 's/#VERSION#/$(VERSION)/' $(srcdir)/packaging/dkms.conf \
		>"$(DESTDIR)$(dkmsdir)/dkms.conf"

# Never over a file that someone may have edited.
install-config:
	$(MKDIR_P) "$(DESTDIR)$(sysconfdir)"
	test -e "$(DESTDIR)$(sysconfdir)/tickprof.conf" || $(INSTALL_DATA) \
		$(srcdir)/packaging/service/tickprof.conf "$(DESTDIR)$(sysconfdir)"

install-systemd: install-config
	$(MKDIR_P) "$(DESTDIR)$(systemdunitdir)"
	$(relocate) $(srcdir)/packaging/service/tickprof.service \
		>"$(DESTDIR)$(systemdunitdir)/tickprof.service"

install-init: install-config
	$(MKDIR_P) "$(DESTDIR)$(initscriptdir)"
	$(relocate) $(srcdir)/packaging/service/S90tickprof \
		>"$(DESTDIR)$(initscriptdir)/S90tickprof"
	chmod 755 "$(DESTDIR)$(initscriptdir)/S90tickprof"

if HOST_TOOLS
completiondir = $(datadir)/bash-completion/completions
completion_DATA = packaging/completion/tickctl packaging/completion/tickprof
CLEANFILES += $(completion_DATA)

# Bash finds a completion by its command's name.
packaging/completion/tickctl packaging/completion/tickprof: packaging/completion/both.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $(srcdir)/packaging/completion/both.bash $@
endif
