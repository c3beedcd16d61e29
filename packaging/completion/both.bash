# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion for tickprof and tickctl. Verbs, options and their choices are taken
# from --help, which the programs print from their tables of options.

# _tickprof_options PROGRAM VERB: a line for each option, as "-o --output FILE".
_tickprof_options() {
	"$1" "$2" --help 2>/dev/null | sed -n '/^  -/ { s/^  //; s/  .*//; s/, / /; p; }'
}

# _tickprof_choices PROGRAM VERB OPTION: its values, if they are a list of words.
_tickprof_choices() {
	local line

	[[ $3 != --event ]] || echo cycles instructions
	while read -r line; do
		[[ $3 == -* && " $line" == *" $3 "*\|* ]] || continue
		tr '|' '\n' <<<"${line##* }" | grep '^[[:lower:]]'
	done < <(_tickprof_options "$1" "$2")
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
		choices=$(_tickprof_options "$program" "${COMP_WORDS[1]}" | grep -oE -- '--[a-z-]+')
	else
		choices=$(_tickprof_choices "$program" "${COMP_WORDS[1]}" "$previous")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tickprof tickprof tickctl
