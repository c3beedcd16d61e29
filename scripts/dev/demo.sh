# SPDX-License-Identifier: GPL-2.0-or-later
# ./dev demo: Debian's stripped sqlite3 for ARM, which has neither frame
# pointers nor unwind tables, profiled on a kernel that has no perf.

demo_script() {
	cat <<-'END'
		set -e
		cat >/tmp/work.sql <<'SQL'
		CREATE TABLE reading (id INTEGER PRIMARY KEY, sensor TEXT, value REAL);
		WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 30000)
		INSERT INTO reading
		SELECT i, printf('sensor-%03d', i * 7919 % 500), i * 31 % 1000 / 10.0 FROM n;
		CREATE INDEX by_sensor ON reading (sensor, value);
		UPDATE reading SET value = value * 1.8 + 32 WHERE sensor LIKE '%7';
		SELECT count(DISTINCT sensor), max(value) FROM reading;
		SQL
		tickctl record --source driver --hz 4000 -o /out/profile.tprof -- \
			sqlite3 /tmp/demo.db </tmp/work.sql >/dev/null
	END
}

verb_demo() {
	local out=$BUILD/demo tickprof=$BUILD/stage/bin/tickprof symbols shown

	(($# == 0)) || DIE_STATUS=2 die "usage: ./dev demo"
	# All in one go, since each visit to apt takes a while.
	need_packages build host kernel board arm-linux-gnueabihf qemu-system-arm
	build_host
	say "profiling sqlite3 on the emulated arm board"
	rm -rf "$out"
	demo_script | "$ROOT/dev" board arm --package sqlite3 --out "$out"
	board_load arm
	symbols=$(rootfs_packages libc6-dbg)
	cp -r "$symbols/usr/lib/debug" "$out/sysroot/usr/lib"
	"$tickprof" report --sysroot "$out/sysroot" "$out/profile.tprof" \
		>"$out/report.txt"
	head -n 30 "$out/report.txt"
	logged "$out/export.log" "$tickprof" export --format html \
		--sysroot "$out/sysroot" -o "$out/flamegraph.html" "$out/profile.tprof"
	shown=$(realpath --relative-base=. "$out")
	cat <<-END

		Flame graph:   $shown/flamegraph.html
		Whole report:  $shown/report.txt
		Ask for more:  ${shown%demo}stage/bin/tickprof report --sysroot $shown/sysroot $shown/profile.tprof
	END
}
