# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion for tickprof and tickctl. Verbs and options are taken from --help,
# so that they cannot fall behind the programs.

# Prints the values that an option takes, if they are few.
_tickprof_choices() {
	case $1 in
	--format) echo folded html pprof callgrind speedscope gmon json ;;
	--source) echo auto driver perf ;;
	--unwind) echo auto fp ;;
	--spans) echo irq softirq syscall kvm ;;
	--context) echo user kernel softirq irqs-off idle ;;
	--event) echo cycles instructions ;;
	esac
}

_tickprof() {
	local program=$1 word=$2 previous=$3 choices i

	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return 0
	done
	if ((COMP_CWORD == 1)); then
		choices=$("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
	elif [[ $word == -* ]]; then
		choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
			grep -E '^ +-|^Usage' | grep -oE -- '--[a-z][a-z-]*' | sort -u)
	else
		choices=$(_tickprof_choices "$previous")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tickprof tickprof tickctl
