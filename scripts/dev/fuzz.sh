# SPDX-License-Identifier: GPL-2.0-or-later
# ./dev fuzz: runs the libFuzzer targets in tests/fuzz/ under ASan and UBSan.

FUZZ_FLAGS='-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all'

# fuzz_build NAME... The caller locks.
fuzz_build() {
	local name flags libraries

	build_configure fuzz CC=clang \
		CFLAGS="$FUZZ_FLAGS -fsanitize=fuzzer-no-link -w"
	# shellcheck disable=SC2016 # make's variables, not the shell's
	build_make fuzz --eval 'generated: ; @$(MAKE) config.h $(BUILT_SOURCES)' generated
	build_make fuzz libcommon.a libhost.a libboard.a
	# shellcheck disable=SC2016
	mapfile -t flags < <(build_variable fuzz "$FUZZ_FLAGS"' $(AM_CPPFLAGS)' |
		xargs printf '%s\n')
	# shellcheck disable=SC2016
	read -ra libraries < <(build_variable fuzz '$(host_ldadd) $(LIBS)')
	cd "$BUILD/fuzz" || exit
	mkdir -p bin findings
	for name; do
		changed_since "bin/$name" "$ROOT/tests/fuzz" ./*.a || continue
		clang -fsanitize=fuzzer -I. "${flags[@]}" -o "bin/$name.new" \
			"../../tests/fuzz/$name.c" "${libraries[@]}"
		mv "bin/$name.new" "bin/$name"
	done
}

# fuzz_run NAME CORPUS LIBFUZZER_OPTION...
fuzz_run() {
	local name=$1 corpus=$2 given=$ROOT/tests/fuzz/$1 log=$BUILD/fuzz/$1.log
	local options=("${@:3}" -timeout=60 -rss_limit_mb=2048 -print_final_stats=1
		-artifact_prefix="$BUILD/fuzz/findings/$1-")

	mkdir -p "$corpus"
	: >"$log"
	[[ ! -x $given.seeds ]] ||
		PATH=$BUILD/stage/bin:$PATH logged "$log" "$given.seeds" "$corpus"
	[[ ! -d $given.inputs ]] || cp "$given.inputs"/* "$corpus"
	[[ ! -f $given.dict ]] || options+=(-dict="$given.dict")
	if ! "$BUILD/fuzz/bin/$name" "${options[@]}" "$corpus" >>"$log" 2>&1; then
		grep -av '^#[0-9]' "$log" | tail -n 70 >&2
		say "$name failed; build/fuzz/bin/$name FILE runs one input again"
		return 1
	fi
	awk -v name="$name" '$2 == "DONE" {
		print name ": " substr($1, 2) " runs, " $4 " edges covered, no finding"
	}' "$log"
}

verb_fuzz() {
	local seconds=60 runs='' names=() name status=0

	while (($#)); do
		case $1:${2:-} in
		--seconds:[1-9]*) seconds=$2 && shift ;;
		--runs:[0-9]*) runs=$2 && shift ;;
		-*) DIE_STATUS=2 die "usage: ./dev fuzz [--seconds N|--runs N] [NAME...]" ;;
		*)
			[[ -f $ROOT/tests/fuzz/$1.c ]] || die "there is no tests/fuzz/$1.c"
			names+=("$1")
			;;
		esac
		shift
	done
	((${#names[@]})) || mapfile -t names < <(compgen -G "$ROOT/tests/fuzz/*.c" |
		sed 's|.*/||; s|\.c$||' | sort)
	need_packages fuzz
	build_host
	use_ccache
	locked "$ROOT/$BUILD_LOCK" fuzz_build "${names[@]}"
	for name in "${names[@]}"; do
		if [[ $runs ]]; then
			# From the seeds alone, so that every run is much the same.
			rm -rf "$BUILD/fuzz/corpus/$name"
			fuzz_run "$name" "$BUILD/fuzz/corpus/$name" -seed=1 -runs="$runs" \
				-max_total_time=30 || status=1
		else
			fuzz_run "$name" "$CACHE/fuzz/$name" \
				-max_total_time="$seconds" || status=1
		fi
	done
	return "$status"
}
