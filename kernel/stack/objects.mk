# SPDX-License-Identifier: GPL-2.0-or-later

tickprof-y += stack/copy.o stack/kernel.o stack/rules.o stack/user.o
tickprof-y += stack/view.o stack/walker.o

# The stepper, which the daemon compiles too.
tickprof-y += $(addprefix stack/portable-,guess.o record.o signal.o step.o)
tickprof-y += $(addprefix stack/portable-,goroutine.o places.o trail.o)

$(obj)/stack/portable-%.o: $(src)/../portable/step/%.c FORCE
	$(call if_changed_rule,cc_o_c)
