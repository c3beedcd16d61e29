# SPDX-License-Identifier: GPL-2.0-or-later
# The profiles and the pages that the cases in tests/browser/page/ open.

# shellcheck source=tests/lib/reports.sh
. "$(dirname "${BASH_SOURCE[0]}")/reports.sh"

# Two seconds that start 37 ms into a slice. One worker runs in the first half
# and its namesake in the second, which has a gap and a lower frequency.
threads_profile() {
	awk 'BEGIN {
		print "ms=37 kind=0 value=1200000 reading kind=1 name=soc value=48000 reading name="
		for (slice = 0; slice < 20; slice++) {
			if (slice == 12)
				print "ms=1200 kind=0 value=600000 reading kind=1 name=soc value=85000 reading"
			if (slice == 15)
				print "from=1500 ms=1700 kind=1 value=50 gap"
			if (slice == 15 || slice == 16)
				continue
			print "ms=" (slice ? 100 * slice : 37), "context=0 pid=100 tid=100 comm=app main;send 10"
			if (slice < 10)
				print "tid=101 comm=worker start;work;parse", 51 + 2 * slice
			else
				print "tid=102 comm=worker start;work;send", (slice < 15 ? 30 : 40),
					"context=1 start;work;send;k:sys_write 10"
			print "context=0 pid=200 tid=200 comm=db /bin/db:query 5"
			print "context=4 pid=0 tid=0 comm=swapper/1 k:cpu_idle 80"
		}
		print "ms=2037"
	}' | make_profile threads
}

# Ten seconds, in functions whose names a careless search would confuse.
names_profile() {
	make_profile names <<-END
		main;operator() 900  main;operator%2b 400  main;operator%7c%7c 700
		main;hot_a 800  main;init 600  main;Init 500  main;app 450
		main;a.b 300  main;a_b 350
		main;_ZN2gw6Router3runEi 250  main;twin 370  main;/lib/libother.so:twin 110
		main;x;tiny 1  main;y;tiny 1  main;z;tiny 1
		main;$(seq -s ';' -f 'level%g' 80);deepest 900
		main;rest 3367 ms=10000
	END
}

# One process with 500 threads, and 600 short processes of one name.
crowd_profile() {
	awk 'BEGIN {
		for (i = 0; i < 500; i++)
			print "pid=100 tid=" 100 + i, "comm=app main;serve", (i < 400 ? 3 : 2)
		for (i = 0; i < 600; i++)
			print "ms=" i, "pid=" 1000 + i, "tid=0 comm=sh /bin/sh:parse 1"
		print "ms=600"
	}' | make_profile crowd
}

# All the lanes that can be pinned, and more regions and marks than they hold.
pinned_profile() {
	awk 'BEGIN {
		print "marked=4 kind=0 value=1200000 reading kind=1 name=soc value=48000 reading value=0"
		for (i = 0; i < 7; i++)
			print "tid=" 100 + i, "ms=" 10 * i, "main 1 from=" 10 * i, "ms=" 11 * i + 1, "name=r" i, "region"
		for (i = 0; i < 1200; i++)
			print "ms=" 100 + i, "name=m" i, "mark"
		print "ms=1300"
	}' | make_profile pinned
}

# With --wall: 450 threads sleep for a second, and one runs for a tenth of it.
sleepers_profile() {
	awk 'BEGIN {
		print "flags=512 tid=100 comm=worker main;work 100 comm=sleeper ms=950 context=7 periods=950"
		for (i = 1; i <= 450; i++)
			print "tid=" 100 + i, "start;k:schedule 1"
		print "ms=1000"
	}' | make_profile sleepers
}

# page NAME ARG...: NAME.html, and in NAME.stderr what tickprof said.
page() {
	tickprof "${@:2}" -o "$1.html" 2>"$1.stderr" || fail "$(<"$1.stderr")"
}

# line_samples BINARY: a profile with three hot lines in hot_a, and one in hot_b.
line_samples() {
	fake_profile <<-END
		file /bin/app $1
		sample 30 $(line_address "$1" hot_a)
		sample 20 $(line_address "$1" mix)
		sample 50 $(line_address "$1" scramble)
		sample 25 $(line_address "$1" hot_b)
	END
}

pages_of_binaries() {
	mkdir src
	cp -p "$ROOT/tests/workloads/naming.c" src
	program root/bin/app "-fdebug-prefix-map=$ROOT/tests/workloads=/moved"
	program lost/bin/app -O1
	line_samples root/bin/app >lines.tprof
	line_samples lost/bin/app >lost.tprof
	rm -r lost
	page lines export --sysroot root --sources --source-dir src lines.tprof
	page no-lines export --sysroot root --source-dir src lines.tprof
	page sourceless export --sysroot root --sources lines.tprof
	page nameless export lost.tprof
	page half-named diff --sysroot root lost.tprof lines.tprof
}

pages_of_scripts() {
	local name

	busy_profile
	threads_profile
	names_profile
	crowd_profile
	pinned_profile
	sleepers_profile
	frames_profile frames
	hostile_profile hostile
	make_profile events <<<'event0=misses full0=1 a 300 full0=9 b 100'
	make_profile empty <<<'run'
	make_profile paused <<<'a 100 ms=1000 stop ms=4000 a 100 ms=5000'
	make_profile execed <<-END
		program=/bin/app tid=101 comm=worker work 5
		program=/bin/sh tid=100 comm=sh /bin/sh:fork 1
		program=/bin/app comm=app main 2
	END
	for name in profile threads names crowd pinned sleepers frames hostile events empty paused execed; do
		page "$name" export "$name.tprof"
	done
	page ranged export --time 1s-1.4s threads.tprof
	make_profile old <<<'main;a 6000 main;b 3000 main;c 1000 main;vanished 2000'
	make_profile new <<<'main;a 3000 main;b 6990 main;c 1010'
	page diff diff old.tprof new.tprof
	make_profile whole <<<'a 10000 ms=10000'
	make_profile short <<<'a 9200 from=9200 ms=10000 kind=1 value=800 gap'
	page partial diff whole.tprof short.tprof
}

# run_page_cases BROWSER [NODE-OPTION...]
run_page_cases() {
	pages_of_scripts
	pages_of_binaries
	node "${@:2}" "$ROOT/tests/browser/page.mjs" "$1"
}
