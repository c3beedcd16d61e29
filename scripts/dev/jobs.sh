# SPDX-License-Identifier: GPL-2.0-or-later
# Runs the jobs of ./dev test, $JOBS at a time. Kernels that are not cached build
# in turn beside them, while the jobs that can do without them go on.

# job_kernels BUILD KIND/NAME [BOARD]: the boards whose kernels that job uses.
job_kernels() {
	[[ $2 != unit/* ]] || return 0
	echo "${3:-} $(test_header kernels "$ROOT/tests/$2.test")"
}

# Prints the boards whose kernels the jobs use.
jobs_kernels() {
	local job

	while read -ra job; do
		((${#job[@]} == 0)) || job_kernels "${job[@]}"
	done <<<"$jobs" | xargs -r printf '%s\n' | sort -u
}

# Sets unbuilt to the boards whose kernels have yet to be compiled. Those with
# checks come last, as they have enough jobs to keep every core busy at the end.
jobs_find_unbuilt_kernels() {
	local board last=()

	unbuilt=()
	for board in $(jobs_kernels); do
		board_load "$board"
		((${#KERNEL_CONFIGS[@]})) || continue
		kernel_locate
		[[ ! -f $KERNEL_DIR/.built ]] || continue
		[[ $BOARD_CHECKS ]] && last+=("$board") || unbuilt+=("$board")
	done
	unbuilt+=("${last[@]}")
}

# Keeps the first kernel in unbuilt building, and drops it once that has ended.
# If it failed, so will its jobs. At the lowest priority it slows no test, yet
# takes whatever time they leave.
jobs_tend_kernels() {
	if [[ $builder ]]; then
		! kill -0 "$builder" 2>/dev/null || return 0
		unbuilt=("${unbuilt[@]:1}")
		builder=
	fi
	((${#unbuilt[@]})) || return 0
	nice -n 19 "$ROOT/dev" kernel "${unbuilt[0]}" >/dev/null </dev/null &
	builder=$!
}

# jobs_install_packages NAME...: in one go, those and what the scripts among the
# jobs need on this machine.
jobs_install_packages() {
	local build name board files=() wanted

	while read -r build name board; do
		[[ -z $name ]] || files+=("$ROOT/tests/$name.test")
	done <<<"$jobs"
	mapfile -t wanted < <(test_packages "${files[@]}")
	for board in $(jobs_kernels); do
		board_load "$board"
		wanted+=(kernel board "$BOARD_TRIPLE" "${BOARD_QEMU[@]:0:1}")
	done
	need_packages build host "$@" "${wanted[@]}"
}

# Makes all that the jobs share, but for the kernels that take minutes.
jobs_prepare() {
	local build board programs

	! grep -q '^sanitize' <<<"$jobs" || build_sanitized
	for build in host sanitize; do
		mapfile -t programs < <(sed -n "s|^$build unit/|tests/unit/|p" <<<"$jobs")
		((${#programs[@]} == 0)) ||
			locked "$ROOT/$BUILD_LOCK" build_make "$build" "${programs[@]}"
	done
	for board in $(jobs_kernels); do
		board_load "$board"
		((${#KERNEL_CONFIGS[@]})) || kernel_need
	done
}

# Runs a Check program, and reports in the words of tests/lib/test.sh.
job_run_unit() {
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

# job_run BUILD KIND/NAME [BOARD]: runs one job, and prints its result at once.
job_run() {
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
		(job_run_unit "$1" "$2") >"$log" 2>&1 </dev/null || status=$?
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
	times >"$results/$id.times"
	locked "$results/lock" job_report "$title" "$log" \
		"$SECONDS s, $(job_cpu_seconds "$results/$id.times") s of CPU"
}

# job_cpu_seconds FILE: the sum of what the shell's "times" wrote there.
job_cpu_seconds() {
	awk -F '[ms ]+' '{ sum += 60 * ($1 + $3) + $2 + $4 } END { printf "%.0f", sum }' "$1"
}

# job_report TITLE LOG TIME
job_report() {
	local title=$1 log=$2 time=$3 passed

	passed=$(grep -ac '^pass: ' "$log" || true)
	if grep -aq '^fail: ' "$log"; then
		echo "FAIL $title ($time); its files are in $SCRATCH"
		grep -av -e '^pass: ' -e '^end: ' "$log" | tail -n 200 | sed 's/^/    /'
		echo "$title" >>"$results/failed"
		return
	fi
	echo "ok   $title ($passed passed, $time)"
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
jobs_stop_descendants() {
	local child

	for child in $(pgrep -P "$1"); do
		jobs_stop_descendants "$child"
		kill "$child" 2>/dev/null || true
	done
}

# jobs_kernels_are_ready BOARD...
jobs_kernels_are_ready() {
	local board

	for board; do
		[[ " ${unbuilt[*]} " != *" $board "* ]] || return 1
	done
}

# Starts the first of the waiting jobs that has its kernels. Fails if none has.
jobs_start_next() {
	local index

	for index in "${!waiting[@]}"; do
		# shellcheck disable=SC2086 # both are lists of words
		if jobs_kernels_are_ready ${needs[index]}; then
			job_run ${waiting[index]} &
			unset 'waiting[index]'
			return 0
		fi
	done
	return 1
}

# The kernel's build takes no place: it would leave a core idle whenever it
# downloads or links while the job beside it waits.
jobs_have_room() {
	(($(jobs -rp | grep -cvx "${builder:-none}") < JOBS))
}

jobs_run_all() {
	local waiting needs=() job

	mapfile -t waiting <<<"$jobs"
	for job in "${waiting[@]}"; do
		# shellcheck disable=SC2086 # a job is a list of words
		needs+=("$(job_kernels $job)")
	done
	while ((${#waiting[@]})); do
		jobs_tend_kernels
		if ! jobs_have_room || ! jobs_start_next; then
			sleep 0.2
		fi
	done
	wait
}
