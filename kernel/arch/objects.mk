# SPDX-License-Identifier: GPL-2.0-or-later
# arch/NAME/objects.mk, under the kernel's name for the architecture, sets:
#
#   tickprof-isa      the files of portable/arch/ for code that tasks can run
#   tickprof-stack    kernel stacks, and a task's registers
#   tickprof-unmask   the instructions that turn interrupts on
#   tickprof-counter  counters
#   tickprof-kvm      VM exits
#
# For any of the last four that is empty, generic/ stands in.

# With CFI a probe traps unless its prototype is the tracepoint's. Only arm64's
# KVM probes are exact: the others' arguments differ from kernel to kernel.
tickprof-cfi := $(CONFIG_CFI_CLANG)$(CONFIG_CFI)

# User-mode Linux runs x86 code, and has no folder here.
tickprof-isa := $(if $(CONFIG_UML_X86),x86.o)
include $(wildcard $(tickprof-dir)arch/$(SRCARCH)/objects.mk)

tickprof-y += arch/steps.o
tickprof-y += $(addprefix arch/,$(or $(tickprof-stack),generic/stack.o))
tickprof-y += $(addprefix arch/,$(or $(tickprof-unmask),generic/unmask.o))
tickprof-y += $(addprefix arch/,$(or $(tickprof-counter),generic/counter.o))
tickprof-y += $(addprefix arch/portable-,arch.o $(tickprof-isa))

# span/objects.mk links these, if spans are built.
tickprof-kvm-objects := $(addprefix arch/, \
	$(if $(tickprof-kvm),kvm.o $(tickprof-kvm),generic/kvm.o))

# The objects stay under kernel/, apart from those of user space.
$(obj)/arch/portable-%.o: $(src)/../portable/arch/%.c FORCE
	$(call if_changed_rule,cc_o_c)
