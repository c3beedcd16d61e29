# SPDX-License-Identifier: GPL-2.0-or-later
# For tests of reports, on profiles that tests/tools/script_profile.c makes from
# a script, so that every figure is known exactly.

# shellcheck source=tests/lib/naming.sh
. "$(dirname "${BASH_SOURCE[0]}")/naming.sh"

reports_tools() {
	local build=${STAGE%/stage} tool=tests/tools/script_profile

	[[ $build != "$ROOT/build" ]] || build+=/host
	flock "$ROOT/build/lock" make -s -C "$build" "$tool"
	cp "$build/$tool" "$BIN"
}

# make_profile [NAME] <SCRIPT: writes NAME.tprof.
make_profile() {
	script_profile >"${1:-profile}.tprof"
}

# Two seconds of a busy board: 1,000 samples of 1 ms.
busy_profile() {
	make_profile "$@" <<-'END'
		main;run;hot_a 400  main;run;hot_b 100
		ms=1000 cpu=1 main;run;hot_b 100
		main;run;rec;rec;rec;/lib/libc.so.6:memcpy 60  main;rec 20
		tid=101 comm=worker context=1
		start;/lib/libc.so.6:write;k:sys_write 70
		context=3 start;k:spin_unlock 20
		context=0 end=2 /lib/libc.so.6:memcpy 30 end=0
		pid=0 tid=0 comm=swapper/1 context=2 k:cpu_idle;k:tasklet 50
		context=4 k:cpu_idle 150
		ms=2000
	END
}

# Ten seconds of 200 frames, which draw for 4 ms. Three also load: two for 16 ms,
# and one for 26. Another thread is busy throughout, and so is this one in between.
frames_profile() {
	awk 'BEGIN {
		print "marked=4"
		for (frame = 0; frame < 200; frame++) {
			start = 50 * frame
			end = start + (frame == 150 ? 30 : frame % 100 == 70 ? 20 : 4)
			print "tid=100 comm=app"
			for (ms = start; ms < end; ms++)
				print "ms=" ms, (ms < start + 4 ? "main;draw" : "main;load"), 1
			print "from=" start, "ms=" start + 2, "name=step region"
			print "ms=" end, "name=frame region main;rest 1"
			print "ms=" start + 1, "tid=101 comm=other start;poll 1"
		}
		print "ms=5000 name=half%20way mark ms=10000"
	}' | make_profile "$@"
}

# One second with --wall. The logger sleeps throughout. The thread that starts as
# "app" becomes "mixer": it runs for 30 ms, wants a CPU for 10 and waits for 900.
mixer_profile() {
	make_profile "$@" <<-END
		flags=512 marked=4 run tid=101 ms=1 start 1 from=0 ms=2 name=setup region
		comm=mixer $(seq -s ' ' -f 'ms=%g start;mix 1' 11 40)
		ms=50 context=6 periods=10 start;mix 1 from=10 name=cycle region
		ms=500 name=quiet mark
		ms=950 context=7 periods=900 start;nap;k:schedule 1
		tid=100 comm=logger ms=999 periods=999 main;k:schedule 1 ms=1000
	END
}

# Each name ends an HTML script, a string, a frame or a line, clears the screen
# and is bad UTF-8.
hostile_profile() {
	local name='%3c/script%3e%3cscript%3ealert(1)%3c/script%3e%3c!--'

	name+='%3cimg%20src%3dx%20onerror%3dalert(2)%3e%22%27%5c%3b%0afn%3dx%1b[2J%c2%9b%ff%25s'
	make_profile "$@" <<-END
		host=${name:0:100} event0=%22%1b%0a%ff full0=3 comm=a%3b%0a%1b[2J%22%ff%3c
		main;/lib/$name:evil$name 30  main;good 10 ms=1000
		kind=4 name=%1b[2J%0a value=9 reading context=3 end=2 /lib/$name:evil$name 5
	END
}

# assert_plain FILE: valid UTF-8, with no control character but the newline.
assert_plain() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null || fail "$1 is not UTF-8"
	! LC_ALL=C grep -aqP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' "$1" ||
		fail "$1 holds a control character"
}

# rows ARG...: runs tickprof, and sets STDOUT to the rows under the titles, with
# single spaces.
rows() {
	assert_status 0 tickprof "$@"
	STDOUT=$(sed '1,/^$/d' <<<"$STDOUT" | sed -E '1d; s/^ +//; s/ +/ /g')
}

# assert_rows ARG... <WANTED
assert_rows() {
	local wanted

	wanted=$(cat)
	rows "$@"
	assert_equal "$STDOUT" "$wanted"
}

# on_terminal COLUMNS LINES COMMAND: what it shows there.
on_terminal() {
	TERM=xterm script -qec "stty cols $1 rows $2; $3" /dev/null </dev/null | tr -d '\r'
}
