# SPDX-License-Identifier: GPL-2.0-or-later
tickprof-y += compat/hotplug.o

# A namespace is the fifth field. Early in Linux 5.4 it was the third.
tickprof-namespace := $(shell awk -F'\t' '$$2 == "dentry_open" \
	{ print $$5 ~ /^EXPORT_/ ? $$3 : $$5 }' $(objtree)/Module.symvers 2>/dev/null)
ifneq ($(tickprof-namespace),)
tickprof-y += compat/namespace.o
$(obj)/compat/namespace.o: private ccflags-y += -DTP_VFS_NAMESPACE=$(tickprof-namespace)
endif

# These come after the kernel's own, so they serve only where it lacks a header.
ccflags-y += -I$(src)/compat/include -I$(srctree)/$(src)/compat/include

# No compiler can probe an export. grep's status is 1 only if the list lacks it.
ifdef CONFIG_MIPS
ifeq ($(shell grep -sqw mips_hpt_frequency $(objtree)/Module.symvers; echo $$?),1)
$(obj)/arch/mips/counter.o: private ccflags-y += -DTP_LACKS_MIPS_HPT_FREQUENCY
endif
endif
