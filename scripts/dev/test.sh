# SPDX-License-Identifier: GPL-2.0-or-later
# ./dev test: finds the tests and counts their cases; jobs.sh runs them.
# A job is one line: BUILD KIND/NAME [BOARD].

declare -A TIERS=([default]=0 [all]=1 [long]=2)

# test_header FIELD FILE...: the words of lines such as "# boards: arm mips".
test_header() {
	sed -sn "1,30s/^# $1: *//p" "${@:2}" </dev/null
}

test_packages() {
	test_header packages "$@" | tr -s ' ' '\n'
}

# test_tier FILE [BOARD[:TIER]]: the lowest tier that runs it, as a number.
test_tier() {
	local tier floor

	tier=$(test_header tier "$1")
	[[ ${TIERS[${tier:=default}]:-} ]] || die "$1: there is no tier '$tier'"
	case ${2:-arm} in
	*:*) floor=${2#*:} ;;
	*) floor=$(board_load "${2:-arm}" && echo "$BOARD_TIER") ;;
	esac
	echo $((TIERS[$tier] > TIERS[$floor] ? TIERS[$tier] : TIERS[$floor]))
}

# Is KIND/NAME among those asked for, by name, kind or path?
test_is_named() {
	local name

	for name in "${names[@]}"; do
		name=${name#*tests/}
		name=${name%.test}
		name=${name%.c}
		# shellcheck disable=SC2053 # a name may be a pattern
		[[ $1 != $name && ${1#*/} != $name && ${1%/*} != "${name%/}" ]] ||
			return 0
	done
	((${#names[@]} == 0))
}

# test_list_board NAME FILE
test_list_board() {
	local entry entries found=''

	read -ra entries <<<"$(test_header boards "$2" | paste -sd ' ')"
	((${#entries[@]})) || die "$2 has no '# boards:' line"
	if ((${#boards[@]})); then
		for entry in "${boards[@]}"; do
			if [[ " ${entries[*]%:*} " == *" $entry "* ]] &&
				(($(test_tier "$2") <= (tier > 1 ? tier : 1))); then
				echo "host $1 $entry"
			elif [[ " ${names[*]} " == *[\ /]"${1#*/}"[\ .]* ]]; then
				echo "host $1 $entry"
			fi
		done
		return
	fi
	for entry in "${entries[@]}"; do
		(($(test_tier "$2" "$entry") <= tier)) || continue
		echo "host $1 ${entry%:*}"
		found=yes
	done
	# A test asked for by name runs somewhere, whatever its tier.
	[[ $found || " ${names[*]} " != *[\ /]"${1#*/}"[\ .]* ]] ||
		echo "host $1 ${entries[0]%:*}"
}

# test_list_builds KIND/NAME: under --all, what can run with the sanitizers runs
# only with them.
test_list_builds() {
	if [[ $1 == project/* ]] || ((tier != TIERS[all])); then
		echo "host $1"
	fi
	if [[ $1 != project/* ]] && ((tier >= TIERS[all])); then
		echo "sanitize $1"
	fi
}

test_list_scripts() {
	local file name

	for file in "$ROOT"/tests/{project,board,cli}/*.test; do
		name=${file#"$ROOT"/tests/}
		name=${name%.test}
		if [[ ! -f $file ]] || ! test_is_named "$name"; then
			continue
		elif [[ $name == board/* ]]; then
			test_list_board "$name" "$file"
		elif ((${#boards[@]} == 0)) && { (($(test_tier "$file") <= tier)) ||
			[[ " ${names[*]} " == *[\ /]"${name#*/}"[\ .]* ]]; }; then
			test_list_builds "$name"
		fi
	done
}

# The Check programs are those that make check would run.
test_list_units() {
	local program programs

	((${#boards[@]} == 0)) || return 0
	# shellcheck disable=SC2016 # make's variable, not the shell's
	programs=$(locked "$ROOT/$BUILD_LOCK" build_variable host '$(TESTS)')
	for program in $programs; do
		test_is_named "${program#tests/}" || continue
		test_list_builds "${program#tests/}"
	done
}

# The longest kinds go first, so that no core waits for one of them at the end.
# The command-line tests mostly sleep, so they run while kernels can use the time.
test_sort_jobs() {
	awk '{ print ($2 ~ /^project/ ? 0 : $3 ~ /^(checked|debug)$/ ? 1 : $2 ~ /^cli/ ? 2 : 3), $0 }' |
		sort -s -n -k 1,1 | cut -d ' ' -f 2-
}

# Logs as skipped each case of the jobs that only a higher tier runs.
test_skip_higher_tiers() {
	local higher name board

	higher=$(tier=${TIERS[long]} test_list_scripts | cut -d ' ' -f 2- | sort -u |
		grep -Fvx -f <(cut -d ' ' -f 2- <<<"$jobs")) || return 0
	while read -r name board; do
		sed -n "s|^\s*test_\(\w*\) *().*|skip: \1 in $name${board:+ on $board}|p" \
			"$ROOT/tests/$name.test"
	done <<<"$higher" >"$results/higher-tiers.log"
	echo "skip $(wc -l <<<"$higher") jobs of higher tiers;" \
		"their cases are in ${results#"$ROOT"/}/higher-tiers.log"
}

test_summary() {
	[[ ! -f $results/failed ]] || sed 's/^/failed: /' "$results/failed"
	cat "$results"/*.log | awk '
		/^(pass|fail|skip): / { count[$1]++ }
		END {
			printf "%d passed, %d failed, %d skipped\n",
				count["pass:"], count["fail:"], count["skip:"]
			exit count["fail:"] > 0
		}'
}

test_parse() {
	while (($#)); do
		case $1 in
		--all | --long)
			export TIER=${1#--}
			tier=${TIERS[$TIER]}
			;;
		--board)
			board_load "${2:-}"
			boards+=("$2")
			shift
			;;
		--case)
			export CASES=${2:?--case takes a regex}
			shift
			;;
		--kdir)
			own_kernel_use "${2:?--kdir takes the folder of a built kernel}"
			shift
			;;
		--keep) keep=yes ;;
		--list) list=yes ;;
		-v | --verbose) verbose=yes ;;
		-*)
			DIE_STATUS=2 die "usage: ./dev test [--all|--long] [NAME...]" \
				"[--board BOARD] [--kdir DIR] [--case REGEX] [--keep] [--list] [-v]"
			;;
		*)
			names+=("$1")
			verbose=yes
			;;
		esac
		shift
	done
}

# Unless told otherwise: the conformance test, on the board that suits the kernel.
test_default_for_own_kernel() {
	local board

	((${#names[@]})) || names=(conformance)
	verbose=yes
	((${#boards[@]})) || boards=("$(own_kernel_board)")
	for board in "${boards[@]}"; do
		board_load "$board"
		kernel_locate
	done
}

verb_test() {
	local tier=0 names=() boards=() keep='' list='' verbose='' jobs results
	local unbuilt builder='' for_any_job=()

	export TIER=default
	test_parse "$@"
	[[ -z ${TICKPROF_KDIR:-} ]] || test_default_for_own_kernel
	jobs=$(test_list_scripts | test_sort_jobs)
	if [[ -z $list ]]; then
		[[ ${#names[@]} != 0 && -z $(jobs_kernels) ]] || need_debian './dev test'
		need_packages test
		trap 'jobs_stop_descendants $$' EXIT
		trap 'exit 130' INT TERM
		# The first kernel builds while packages are installed and configured.
		jobs_find_unbuilt_kernels
		jobs_tend_kernels
		((tier == 0 || ${#names[@]})) || for_any_job=("${!PACKAGES[@]}")
		jobs_install_packages "${for_any_job[@]}"
	fi
	build_host
	use_ccache
	jobs=$(echo "$jobs" && test_list_units)
	jobs=${jobs#$'\n'}
	[[ $jobs ]] || die "no test matches; see ./dev test --long --list"
	if [[ $list ]]; then
		echo "$jobs"
		return
	fi
	jobs_prepare
	mkdir -p "$BUILD/test"
	find "$BUILD/test" -mindepth 1 -maxdepth 1 -mtime +0 -exec rm -r {} +
	results=$(mktemp -d "$BUILD/test/XXXXXX")
	ln -sfn "${results##*/}" "$BUILD/test/last"
	jobs_run_all
	((${#names[@]} + ${#boards[@]})) || test_skip_higher_tiers
	test_summary
}

verb_bench() {
	local file name files=() wanted

	for name; do
		file=$(compgen -G "$ROOT/tests/bench/$name.bench") ||
			die "there is no tests/bench/$name.bench"
		files+=("$file")
	done
	(($#)) || mapfile -t files < <(compgen -G "$ROOT/tests/bench/*.bench" | sort)
	((${#files[@]})) || die "tests/bench/ has no benchmark"
	mapfile -t wanted < <(test_packages "${files[@]}")
	need_packages test "${wanted[@]}"
	build_host
	# One at a time, so that none disturbs another's clock.
	for file in "${files[@]}"; do
		say "running ${file#"$ROOT"/}"
		bash "$file" </dev/null
	done
}
