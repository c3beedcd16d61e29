# SPDX-License-Identifier: GPL-2.0-or-later
# Real programs for a board, built from Debian's source packages. Each build is
# a folder with the stripped program in bin/ and the whole one in unstripped/.

source_unpack() {
	local dir=$1 package=$2

	need_packages source
	(cd "$dir" && apt_fetch bookworm source source --download-only "$package")
	logged "$dir/log" dpkg-source --no-check -x "$dir"/*.dsc "$dir/tree"
}

# source_copy PACKAGE DIR: a private copy of its source, with Debian's patches.
source_copy() {
	cached "$CACHE/source/$1" source_unpack "$1"
	cp -a "$CACHE/source/$1/tree" "$2"
}

# source_keep DIR PROGRAM
source_keep() {
	mkdir "$1/bin" "$1/unstripped"
	cp "$2" "$1/unstripped"
	"$BOARD_TRIPLE-strip" -o "$1/bin/${2##*/}" "$2"
	rm -r "$1/tree"
}

source_build_lua() {
	local dir=$1 src=$1/tree/src

	source_copy lua5.4 "$dir/tree"
	rm "$src/luac.c"
	# Debian's patches want this header, which its packaging generates.
	echo "#define DEB_HOST_MULTIARCH \"$BOARD_TRIPLE\"" \
		>"$src/lua5.4-deb-multiarch.h"
	(cd "$src" && logged "$dir/log" "$BOARD_TRIPLE-gcc" -g -DLUA_USE_POSIX \
		"${@:2}" -o lua ./*.c -lm)
	source_keep "$dir" "$src/lua"
}

# With the applets of Debian's busybox-static. Given -static, it is one.
source_build_busybox() {
	local dir=$1 tree=$1/tree
	local make=(make -C "$tree" CROSS_COMPILE="$BOARD_TRIPLE-" SKIP_STRIP=y)

	source_copy busybox "$tree"
	cp "$tree/debian/config/pkg/static" "$tree/.config"
	if [[ " ${*:2} " != *' -static '* ]]; then
		sed -i 's/^CONFIG_STATIC=y/# CONFIG_STATIC is not set/' \
			"$tree/.config"
	fi
	logged "$dir/log" "${make[@]}" oldconfig
	logged "$dir/log" "${make[@]}" -j"$JOBS" EXTRA_CFLAGS="-g ${*:2}" busybox
	"${make[@]}" -s busybox.links >>"$dir/log"
	cp "$tree/busybox.links" "$dir/applets"
	source_keep "$dir" "$tree/busybox"
}

source_build() {
	say "building $2 ${*:3} for $BOARD_TRIPLE"
	# Our own cache keeps the result, and ccache would miss on every file.
	CCACHE_DISABLE=1 "source_build_$2" "$1" "${@:3}"
}

# source_need lua|busybox CFLAG...: prints the folder of that build.
source_need() {
	local dir

	dir=$CACHE/programs/$1-$BOARD_TRIPLE-$(digest <<<"${*:2}")
	cached "$dir" source_build "$@"
	echo "$dir"
}

verb_source() {
	[[ ${2:-} == lua || ${2:-} == busybox ]] ||
		DIE_STATUS=2 die "usage: ./dev source BOARD lua|busybox [CFLAG...]"
	board_load "$1"
	need_packages build "$BOARD_TRIPLE"
	source_need "${@:2}"
}
