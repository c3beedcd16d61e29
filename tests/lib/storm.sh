# SPDX-License-Identifier: GPL-2.0-or-later
# The storm of tests/board/storm.test and storm_long.test.

# storm SECONDS: for half of that time one session runs, at 10,000 Hz on four
# CPUs, and for the other half sessions start, stop and unload in a race. All
# the while programs, mappings, libraries, modules and CPUs come and go. A
# warning, a hang or a leak fails the boot.
storm() {
	# Under KASAN the driver lowers its rate to about 110 Hz on each CPU.
	STORM_SAMPLES=$((400 * $1 / 2))
	workload sampling/split
	workload sampling/split -o liba -DNAME=liba -shared -fPIC
	workload sampling/split -o libb -DNAME=libb -shared -fPIC
	workload sampling/reload
	workload sampling/churn -pthread
	module sections_early
	boot --cpus 4 --no-icount --timeout $((900 + 2 * $1)) \
		--append "HALF=$(($1 / 2)) SAMPLES=$STORM_SAMPLES print-fatal-signals=1" <<-'END'
		settings='--source driver --hz 10000 --max-size 16M'
		# repeat FLAG NAME COMMAND: until the flag file exists.
		repeat() {
			until [ -e "/tmp/$1" ]; do
				if sh -c "$3" >/dev/null 2>&1; then
					echo "$2" >>done
				fi
			done &
		}
		has_enough_samples() {
			[ "$(tickctl status | sed -n 's/^stored: *//p')" -ge "$SAMPLES" ]
		}
		cpu=/sys/devices/system/cpu/cpu3/online

		tickctl start $settings
		churn /bin/split &
		churn=$!
		repeat calm exec 'split 1'
		repeat calm dlopen 'reload 5 1 /bin/liba /bin/libb'
		repeat calm module 'modprobe sections_early unit_us=1000 &&
			rmmod sections_early'
		repeat calm hotplug "echo 0 >$cpu && echo 1 >$cpu"
		sleep "$HALF"
		# However slow the machine, let each of them happen.
		for what in exec dlopen module hotplug; do
			wait_for grep -qs $what done
		done
		wait_for has_enough_samples
		tickctl stop
		tickctl save storm
		cp -r /var/lib/tickprof/samples/storm .

		# The pauses give an unload its chance between two starts.
		repeat calm start "usleep \$((RANDOM * 20)); tickctl start $settings"
		repeat calm stop 'usleep $((RANDOM * 20)); tickctl stop'
		repeat calm reset 'tickctl reset'
		repeat calm unload 'sleep 1; tickctl shutdown; rmmod tickprof'
		sleep "$HALF"
		for what in start stop reset unload; do
			wait_for grep -q $what done
		done
		touch /tmp/calm
		kill $churn
		wait

		try shutdown tickctl shutdown
		# KASAN makes learning so dear that the default limit leaves too few samples.
		tickctl record --source driver --max-overhead 50 -o after.tprof -- split 2000
		[ ! -d /sys/module/tickprof ] || wait_for rmmod tickprof
	END
}

assert_storm_was_counted() {
	note "done: $(sort "$OUT/done" | uniq -c | xargs)"
	note "$(info storm '"taken \(.taken), stored \(.stored), lost \(.lost),"
		+ " rotated out \(.rotated_out), throttled \(.throttled)"')"
	assert_no_match "$(<"$OUT.console")" 'fatal signal'
	assert_at_least "$(info storm '.stored + .rotated_out')" "$STORM_SAMPLES"
	assert_at_most "$(info storm '100 * .lost / .taken')" 1 'percent lost'
	# Three of the CPUs never go offline, and a lower rate must not lose their time.
	assert_at_least "$(info storm '.time_ns / .duration_ns')" 2.9 'CPUs covered'
	assert_equal "$(info storm '.taken - .stored - .lost - .rotated_out')" 0
	assert_equal "$(info storm .lost_by_cause.bad_record)" 0
}

assert_profiler_works_afterwards() {
	assert_within "$(weight "$(folded after)" ';hot_[ab]')" 2000 10% \
		'ms sampled of 2,000'
}
