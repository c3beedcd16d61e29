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
	read -r offset address < <(readelf -lW "$1" |
		awk '$1 == "LOAD" && / E / { print $2, $3 }')
	printf '\\[%s\\+0x%x\\]' "${1##*/}" $(((entry & ~1) - address + offset))
}

# share_from_entry FOLDED PROGRAM...: the share of the stacks whose outermost
# frame is the entry point of one of these programs or of the dynamic linker.
share_from_entry() {
	local file frames='_start|__start|_dl_start_user|_dl_start_final'

	while read -r file; do
		frames+="|$(entry_frame "$file")"
	done < <(printf '%s\n' "${@:2}" && find "$SYSROOT" -type f -name 'ld*.so*')
	share "$1" "^[^;]*;($frames)(;|\$)"
}

# complete_share NAME: by the recorder's own marks, in percent.
complete_share() {
	info "$1" '10000 * .complete_stacks / .stored | round / 100'
}
