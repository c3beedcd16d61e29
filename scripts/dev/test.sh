# SPDX-License-Identifier: GPL-2.0-or-later
# ./dev test: finds the tests, runs them two at a time and counts their cases.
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
	local tier floor=default

	tier=$(test_header tier "$1")
	[[ ${TIERS[${tier:=default}]:-} ]] || die "$1: there is no tier '$tier'"
	case ${2:-arm} in
	*:*) floor=${2#*:} ;;
	arm) ;;
	arm-thumb2 | arm64-max) floor=long ;;
	*) floor=all ;;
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
			echo "host $name"
			[[ $name != cli/* ]] || ((tier == 0)) || echo "sanitize $name"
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
		echo "host ${program#tests/}"
		((tier == 0)) || echo "sanitize ${program#tests/}"
	done
}

# Builds and installs all that the jobs share, before any of them starts.
test_prepare() {
	local build name board files=() programs wanted

	while read -r build name board; do
		[[ $name == unit/* ]] || files+=("$ROOT/tests/$name.test")
	done <<<"$jobs"
	mapfile -t wanted < <(test_packages "${files[@]}")
	need_packages test "${wanted[@]}"
	! grep -q '^sanitize' <<<"$jobs" || build_sanitized
	for build in host sanitize; do
		mapfile -t programs < <(sed -n "s|^$build unit/|tests/unit/|p" <<<"$jobs")
		((${#programs[@]} == 0)) ||
			locked "$ROOT/$BUILD_LOCK" build_make "$build" "${programs[@]}"
	done
	mapfile -t wanted < <(awk '$3 { print $3 }' <<<"$jobs" | sort -u)
	for board in "${wanted[@]}"; do
		board_load "$board"
		need_packages board "$BOARD_TRIPLE" "${BOARD_QEMU[0]}"
		kernel_need
	done
}

# Runs a Check program, and reports in the words of tests/lib/test.sh.
test_run_unit() {
	local status=0

	cd "$BUILD/$1" || return
	srcdir=$ROOT top_srcdir=$ROOT abs_top_srcdir=$ROOT TMPDIR=$SCRATCH \
		CK_TAP_LOG_FILE_NAME=$SCRATCH/tap CK_TIMEOUT_MULTIPLIER=30 \
		"tests/$2" || status=$?
	sed -En 's/^ok [0-9]+ - [^:]*:([^ ]*):.*/pass: \1/p
		s/^not ok [0-9]+ - [^:]*:([^ ]*):.*/fail: \1/p' "$SCRATCH/tap"
	echo "end: all cases ran"
	return "$status"
}

# test_run BUILD KIND/NAME [BOARD]: runs one job, and prints its result at once.
test_run() {
	local title=$2${3:+ on $3} id=${2//\//-}${3:+-$3} status=0 log

	export STAGE=$BUILD/stage BOARD=${3:-} SCRATCH
	if [[ $1 == sanitize ]]; then
		STAGE=$BUILD/sanitize/stage
		# A finding must not look like an ordinary refusal.
		export ASAN_OPTIONS=exitcode=199 UBSAN_OPTIONS=exitcode=199
		title+=' with sanitizers'
		id+=-sanitize
	fi
	log=$results/$id.log
	SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/tickprof-$id.XXXX")
	SECONDS=0
	if [[ $2 == unit/* ]]; then
		(test_run_unit "$1" "$2") >"$log" 2>&1 </dev/null || status=$?
	else
		timeout --foreground -k 10 $((tier < 2 ? 3600 : 14400)) \
			bash "$ROOT/tests/$2.test" >"$log" 2>&1 </dev/null || status=$?
	fi
	if ((status == 77)); then
		echo "skip: the whole file" >>"$log"
	elif ! grep -aq '^fail: ' "$log" && { ((status)) ||
		! grep -aq '^end: ' "$log" ||
		! grep -aEq '^(pass|skip): ' "$log"; }; then
		echo "fail: outside any case, with status $status" >>"$log"
	fi
	locked "$results/lock" test_report "$title" "$log"
}

test_report() {
	local title=$1 log=$2 passed

	passed=$(grep -ac '^pass: ' "$log" || true)
	if grep -aq '^fail: ' "$log"; then
		echo "FAIL $title ($SECONDS s); its files are in $SCRATCH"
		grep -av -e '^pass: ' -e '^end: ' "$log" | tail -n 200 | sed 's/^/    /'
		echo "$title" >>"$results/failed"
		return
	fi
	echo "ok   $title ($passed passed, $SECONDS s)"
	grep -aE "^(skip|note: skipped${verbose:+|note}): " "$log" |
		sed 's/^/    /' || true
	if [[ $keep ]]; then
		echo "    its files are in $SCRATCH"
	else
		chmod -R u+rwX "$SCRATCH"
		rm -rf "$SCRATCH"
	fi
}

# Ctrl-C does not reach a script's background jobs, so it is passed on.
test_stop_descendants() {
	local child

	for child in $(pgrep -P "$1"); do
		test_stop_descendants "$child"
		kill "$child" 2>/dev/null || true
	done
}

test_run_all() {
	local job running=0

	trap 'test_stop_descendants $$; exit 130' INT TERM
	while read -ra job; do
		if ((running == JOBS)); then
			wait -n || true
		else
			running=$((running + 1))
		fi
		test_run "${job[@]}" &
	done <<<"$jobs"
	wait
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
		--keep) keep=yes ;;
		--list) list=yes ;;
		-v | --verbose) verbose=yes ;;
		-*)
			DIE_STATUS=2 die "usage: ./dev test [--all|--long] [NAME...]" \
				"[--board BOARD] [--case REGEX] [--keep] [--list] [-v]"
			;;
		*)
			names+=("$1")
			verbose=yes
			;;
		esac
		shift
	done
}

verb_test() {
	local tier=0 names=() boards=() keep='' list='' verbose='' jobs results

	export TIER=default
	test_parse "$@"
	use_ccache
	build_host
	jobs=$(test_list_scripts && test_list_units)
	[[ $jobs ]] || die "no test matches; see ./dev test --long --list"
	if [[ $list ]]; then
		echo "$jobs"
		return
	fi
	test_prepare
	mkdir -p "$BUILD/test"
	find "$BUILD/test" -mindepth 1 -maxdepth 1 -mtime +0 -exec rm -r {} +
	results=$(mktemp -d "$BUILD/test/XXXXXX")
	ln -sfn "${results##*/}" "$BUILD/test/last"
	test_run_all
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
