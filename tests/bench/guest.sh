# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The start of every script that a benchmark runs on a board.

# Or the kernel would stop perf on an idle CPU, for want of a tick.
rate=/proc/sys/kernel/perf_event_max_sample_rate
[ ! -e $rate ] || echo 100000000 >$rate

# ours FILE ARG..., perfs FILE ARG...: records the whole system. perf is spared
# its pass over the file for build ids.
ours() {
	tickctl record --source driver -a -o "$@"
}

perfs() {
	perf record -q -B -N -e cpu-clock -a -o "$@"
}

# Makes the next recording like the first since the boot.
forget() {
	rm -rf /run/.tickprof-learnt-* /dev/shm/.tickprof-learnt-* /tmp/.tickprof-learnt-*
	rmmod tickprof 2>/dev/null || true
}

# timed TOOL FILE OPTIONS COMMAND: leaves the command's time in FILE.ns, and in
# FILE.after the uptimes at which the command and then the tool ended.
timed() {
	# shellcheck disable=SC2086 # The options are words.
	$1 "$2" $3 -- sh -c "${WARM_UP:-:}; elapsed $4 2>$2.ns
		cat /proc/uptime >$2.after" >/dev/null
	cat /proc/uptime >>"$2.after"
}

# bare NAME COMMAND: the same with no profiler.
bare() {
	sh -c "${WARM_UP:-:}; elapsed $2 2>$1.ns" >/dev/null
}

cat >/bin/sql <<-'END'
	#!/bin/sh
	exec sqlite3 :memory: </opt/work.sql >/dev/null
END

# storm COUNT: that many processes, one after another, each of a million
# instructions and its start and end.
cat >/bin/storm <<-'END'
	#!/bin/sh
	for _ in $(seq "$1"); do deep 1; done
END
chmod +x /bin/sql /bin/storm
