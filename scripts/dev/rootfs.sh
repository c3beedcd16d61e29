# SPDX-License-Identifier: GPL-2.0-or-later
# A board's root file system: cached layers, laid one over another.

# lay FROM TO: a file replaces a link, and is never written through it.
lay() {
	cp -a --no-preserve=ownership --remove-destination "$1/." "$2"
}

# An absolute link in a sysroot would lead to this machine's own files.
rootfs_tidy() {
	local dir=$1 link

	rm -rf "$dir"/usr/share/{doc,info,lintian,locale,man} \
		"$dir"/usr/lib/*/gconv
	find "$dir" -type l -lname '/*' | while read -r link; do
		ln -sfn "$(realpath -ms --relative-to="${link%/*}" \
			"$dir$(readlink "$link")")" "$link"
	done
}

rootfs_unpack() {
	local dir=$1 packages

	shift
	say "unpacking $* for $BOARD_DEBIAN_ARCH"
	packages=$(apt_closure "$BOARD_SUITE" "$BOARD_DEBIAN_ARCH" "$@")
	# These serve installation alone, and would hide BusyBox's commands.
	mapfile -t packages < <(grep -Evx \
		'base-files|debconf|dpkg|install-info|perl-base|tar' <<<"$packages")
	apt_unpack "$dir" "$BOARD_SUITE" "$BOARD_DEBIAN_ARCH" "${packages[@]}"
	rootfs_tidy "$dir"
}

# rootfs_packages PACKAGE...: prints a folder that holds them, ready to run.
rootfs_packages() {
	local dir

	[[ $BOARD_DEBIAN_ARCH ]] ||
		die "Debian has no packages for $BOARD; see ./dev source"
	dir=$CACHE/layers/$BOARD_SUITE-$BOARD_DEBIAN_ARCH-$1-$(digest <<<"$*")
	cached "$dir" rootfs_unpack "$@"
	echo "$dir"
}

# Every board has the applets of Debian's busybox-static for this machine.
rootfs_link_applets() {
	local dir=$1 native applet

	native=$(BOARD_SUITE=bookworm \
		BOARD_DEBIAN_ARCH=$(dpkg --print-architecture) \
		rootfs_packages busybox-static)
	for applet in $("$native/bin/busybox" --list-full); do
		[[ -e $dir/$applet ]] || ln -sr "$dir/bin/busybox" "$dir/$applet"
	done
}

rootfs_add_debian() {
	local dir=$1 layer loader
	local libraries=(libc6 libgcc-s1 libstdc++6)

	layer=$(rootfs_packages busybox-static "${libraries[@]}")
	lay "$layer" "$dir"
	if [[ $BOARD_COMPAT ]]; then
		layer=$(BOARD_DEBIAN_ARCH=$BOARD_COMPAT \
			rootfs_packages busybox-static "${libraries[@]}")
		cp -an "$layer/." "$dir"
	fi
	# Newer suites count on /bin and /lib being links into /usr.
	[[ -e $dir/bin/busybox ]] || mv "$dir/usr/bin/busybox" "$dir/bin"
	for loader in "$dir"/usr/lib/ld-*; do
		[[ ! -e $loader ]] || ln -sr "$loader" "$dir/lib"
	done
	[[ -e $dir/lib64 || ! -d $dir/usr/lib64 ]] || ln -s usr/lib64 "$dir/lib64"
}

rootfs_add_cross() {
	local dir=$1 busybox libc

	busybox=$(source_need busybox -static)
	libc=$("$BOARD_TRIPLE-gcc" -print-file-name=libc.so.6)
	cp "$busybox/bin/busybox" "$dir/bin"
	cp -a "${libc%/*}"/*.so.* "$dir/lib"
}

rootfs_create_base() {
	local dir=$1

	mkdir -p "$dir"/{bin,dev,etc,lib,mnt,out,proc,root,run,sbin,sys,tmp} \
		"$dir"/{usr/bin,usr/sbin,var/lib,var/log}
	chmod 1777 "$dir/tmp"
	ln -s ../run "$dir/var/run"
	if [[ $BOARD_DEBIAN_ARCH ]]; then
		rootfs_add_debian "$dir"
	else
		rootfs_add_cross "$dir"
	fi
	rootfs_link_applets "$dir"
}

kernel_release() {
	sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' \
		"$KERNEL_DIR/include/generated/utsrelease.h"
}

# rootfs_create_stock_modules DIR NAME...: those, and the ones they need. depmod
# could say which, but would first unpack all of Debian's thousands.
rootfs_create_stock_modules() {
	local dir=$1 files=$KERNEL_DIR.files name path needed

	for name in "${@:2}"; do
		path=$(cd "$files" && find lib/modules/ -name "${name//[-_]/[-_]}.ko*")
		# A module with no file is built in.
		[[ $path && ! -e $dir/${path%.xz} ]] || continue
		(cd "$files" && cp --parents "$path" "$dir")
		[[ $path != *.xz ]] || xz -d "$dir/$path"
		IFS=, read -ra needed <<<"$(modinfo -F depends "$dir/${path%.xz}")"
		rootfs_create_stock_modules "$dir" "${needed[@]}"
	done
}

# rootfs_add_project ROOT MODULE...: our programs, driver and test modules.
rootfs_add_project() {
	local root=$1 release modules name path

	release=$(kernel_release)
	modules=$root/lib/modules/$release
	mkdir -p "$modules/extra"
	if [[ -z ${BOARD_BARE:-} ]]; then
		build_board_side
		mkdir -p "$BUILD/$BOARD_TRIPLE/root"
		lay "$BUILD/$BOARD_TRIPLE/root" "$root"
	fi
	if [[ -z ${BOARD_BARE:-} && -f $ROOT/kernel/main.c ]]; then
		path=$(module_driver)
		cp "$path" "$modules/extra"
	fi
	for name in "${@:2}"; do
		path=$(module_test "$name")
		cp "$path" "$modules/extra"
	done
	touch "$modules"/modules.{order,builtin,builtin.modinfo}
	depmod -b "$root" "$release"
}

# rootfs_create ROOT MODULE...: the loaded board's root, with tickprof in it.
rootfs_create() {
	local root=$1 layer

	layer=$CACHE/layers/base-$BOARD_TRIPLE-$(digest <<<"$BOARD_SUITE $BOARD_COMPAT")
	cached "$layer" rootfs_create_base
	lay "$layer" "$root"
	if ((${#BOARD_MODULES[@]})); then
		layer=$CACHE/layers/modules-$(digest <<<"$KERNEL_DIR ${BOARD_MODULES[*]}")
		cached "$layer" rootfs_create_stock_modules "${BOARD_MODULES[@]}"
		lay "$layer" "$root"
		printf '%s\n' "${BOARD_MODULES[@]}" >"$root/etc/modules"
	fi
	lay "$ROOT/tests/board/boards/root" "$root"
	locked "$ROOT/$BUILD_LOCK" rootfs_add_project "$@"
}

verb_unpack() {
	(($# > 1)) || DIE_STATUS=2 die "usage: ./dev unpack BOARD PACKAGE..."
	board_load "$1"
	rootfs_packages "${@:2}"
}
