# SPDX-License-Identifier: GPL-2.0-or-later
# What the tests of unwinding share.

NO_TABLES=(-fno-asynchronous-unwind-tables -fno-unwind-tables)

# source_build BOARD PROGRAM OPTIMISATION: prints the folder of that build.
source_build() {
	"$ROOT/dev" source "$@" "${NO_TABLES[@]}"
}

# entry_frame FILE: how a stripped file's entry point shows, as a regex.
entry_frame() {
	local entry offset address

	entry=$(readelf -h "$1" | sed -n 's/.*Entry point address: *//p')
	# On PowerPC the entry code jumps, so the outermost frame is its target's.
	[[ $KERNEL_ARCH != powerpc ]] ||
		entry=0x$("$BOARD_TRIPLE-objdump" -d --no-show-raw-insn "$1" \
			--start-address="$entry" --stop-address=$((entry + 256)) |
			awk '$2 == "b" && !found++ { sub(/^0x/, "", $3); print $3 }')
	read -r offset address < <(readelf -lW "$1" |
		awk '$1 == "LOAD" && / E / { print $2, $3 }')
	printf '\\[%s\\+0x%x\\]' "${1##*/}" $(((entry & ~1) - address + offset))
}

# share_from_entry FOLDED PROGRAM...: the share of the stacks whose outermost
# frame is the entry point of one of these programs or of the dynamic linker.
share_from_entry() {
	local file frames='_start|__start|_dl_start_user|_dl_start_final'

	[[ $KERNEL_ARCH != powerpc ]] || frames+='|__libc_start_main'
	while read -r file; do
		frames+="|$(entry_frame "$file")"
	done < <(printf '%s\n' "${@:2}" && find "$SYSROOT" -type f -name 'ld*.so*')
	share "$1" "^[^;]*;($frames)(;|\$)"
}

# complete_share NAME: by the recorder's own marks, in percent.
complete_share() {
	info "$1" '10000 * .complete_stacks / .stored | round / 100'
}

# assert_whole_stacks NAME [PROGRAM]: 99% of that profile's stacks are whole by
# the recorder's marks, and again by their outermost frame, which is the entry
# point of PROGRAM in the sysroot. Left out are the samples of a task that is
# replacing or freeing its memory in exec or exit: it has no user stack to find.
assert_whole_stacks() {
	local all stacks=$1.with-user-stack

	all=$(folded "$1")
	grep -Ev ';(load_elf_binary|do_exit)_\[k\]' "$all" >"$stacks"
	assert_at_least "$(info "$1" .stored)" 300 "$1, samples"
	assert_at_least "$(complete_share "$1")" 98 "$1, % complete with exec"
	assert_at_most "$(share "$stacks" '\[truncated\]')" 1 "$1, % cut"
	[[ -z ${2:-} ]] ||
		assert_at_least "$(share_from_entry "$stacks" "$SYSROOT/$2")" 99 \
			"$1, % from the entry point"
}

# build_tool NAME: puts that program of tests/tools on the path.
build_tool() {
	local build=${STAGE%/stage}

	[[ $build != "$ROOT/build" ]] || build+=/host
	flock "$ROOT/build/lock" make -s -C "$build" "tests/tools/$1"
	cp "$build/tests/tools/$1" "$BIN"
}

# address_of PROGRAM FUNCTION: in hexadecimal, without the Thumb bit.
address_of() {
	printf %x $((0x$(readelf -sW "$BIN/$1" |
		awk -v name="$2" '$8 == name { print $2 }') & ~1))
}

# check_shadow NAME PERCENT ARGUMENT...: runs shadow_stack. No walk that is marked
# complete may be wrong, and that share of all the walks must be complete.
check_shadow() {
	local points distinct complete cut cut_and_wrong wrong

	shadow_stack -v "${@:3}" >counts
	read -r points distinct complete cut cut_and_wrong wrong <counts
	note "$1: $points points at $distinct instructions; $complete complete, $cut cut, $cut_and_wrong cut after a wrong frame, $wrong complete but wrong"
	assert_at_least "$distinct" 100
	assert_equal "$wrong" 0 "$1, complete but wrong"
	assert_at_most "$cut_and_wrong" $((points / 1000))
	assert_at_least $((100 * complete)) $(($2 * points))
}
