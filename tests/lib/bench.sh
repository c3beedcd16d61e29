# SPDX-License-Identifier: GPL-2.0-or-later
# What the benchmarks share. docs/performance.md gives their method.

# calculate FORMAT EXPRESSION: awk's arithmetic.
calculate() {
	awk "BEGIN { printf \"$1\n\", $2 }"
}

# beside WHAT OURS PERFS [UNIT]: one row of results.
beside() {
	note "$1: $2${4:+ $4}, perf $3${4:+ $4}: $(calculate %.3fx "$2 / $3")"
}

# usage_of COMMAND...: its wall and CPU seconds and its peak MB, in the run that
# took least CPU time. Only a command that takes under 5 s is run three times.
usage_of() {
	for _ in 1 2 3; do
		/usr/bin/time -f '%e %U %S %M' -o usage "$@" >/dev/null 2>errors ||
			fail "$* failed: $(<errors)"
		awk '{ printf "%.2f %.2f %.0f\n", $1, $2 + $3, $4 / 1024 }' usage
		awk '{ exit $2 + $3 >= 5 }' usage || break
	done | sort -k 2n | sed -n 1p
}

# Puts perf, sqlite3 and the workloads on the next boots.
bench_programs() {
	package linux-perf sqlite3
	workload bench/elapsed
	workload bench/deep "${FRAME_POINTERS[@]}"
	install -D -t "$OVERLAY/opt" "$ROOT/tests/unwind/work.sql" \
		"$ROOT/tests/bench/guest.sh"
	install -D -t "$BIN" "$ROOT/tests/bench/job"
}

# bench_boot SHIFT [OPTION...] <SCRIPT: boots with guest.sh, and links /out as
# ./run. An instruction takes 2^SHIFT ns, so a long recording needs fewer.
bench_boot() {
	NS_AN_INSTRUCTION=$((1 << $1))
	boot --timeout 3000 --no-icount --qemu -rtc --qemu clock=vm \
		--qemu -icount --qemu "shift=$1,sleep=off" "${@:2}" \
		< <(echo '. /opt/guest.sh' && cat)
	ln -sfn "$OUT" run
}

# sample_rate FILE: samples a second, over all CPUs, in either tool's file.
sample_rate() {
	if [[ $1 == *.tprof ]]; then
		tickprof info --json "$1" 2>/dev/null |
			jq 'if .lost > 0 then error("\(.lost) samples were lost")
				elif .throttled > 0 then error("the rate was lowered")
				else .stored * 1e9 / .duration_ns end'
	else
		assert_no_match "$(perf report -f --stats -i "$1" 2>/dev/null)" \
			'(LOST|THROTTLE) events: +[1-9]'
		perf script -f -i "$1" -G -F time 2>/dev/null | awk '
			NR == 1 { first = $1 + 0 }
			END { print (NR - 1) / ($1 - first) }'
	fi
}

# added FILE BARE: the percent by which the time in FILE.ns exceeds BARE.ns.
added() {
	calculate %.2f "100 * $(tail -n 1 "$1.ns") / $(tail -n 1 "$2.ns") - 100"
}

# median_and_worst FILE: of its lines, each a figure and a name.
median_and_worst() {
	sort -g "$1" | awk '{ figure[NR] = $1; name = $2 }
		END {
			printf "median %.2f, worst %.2f (%s)\n",
				(figure[int((NR + 1) / 2)] + figure[int(NR / 2) + 1]) / 2,
				figure[NR], name
		}'
}

# cost FILE BARE: instructions a sample, from FILE.ns and BARE.ns.
cost() {
	local with rate

	with=$(tail -n 1 "$1.ns")
	rate=$(sample_rate "$1")
	calculate %.0f "($with - $(<"$2.ns")) / $NS_AN_INSTRUCTION / ($with / 1e9 * $rate)"
}
