# SPDX-License-Identifier: GPL-2.0-or-later
# Builds the boards' kernels into the cache, keyed by options and version.

# Without INET, 6.12.y has dead TCP code that calls a missing function.
KERNEL_QUIRK=CFLAGS_request_sock.o=-D__reqsk_free=sys_ni_syscall
KERNEL_MAKE_PREFIX=()
KERNEL_MAKE_SETTINGS=()

# The board's options, one a line. A later fragment overrides an earlier one.
kernel_options() {
	(cd "$ROOT/tests/board/boards/config" &&
		awk -F= '/^CONFIG_/ { line[$1] = $0 }
			END { for (name in line) print line[name] }' \
			"${KERNEL_CONFIGS[@]/%/.config}") | LC_ALL=C sort
}

# Prints "PACKAGE VERSION" for the board's kernel.
kernel_find_package() {
	local package=$KERNEL_PACKAGE arch=amd64

	case $package in
	newest)
		package=$(apt_run "$KERNEL_SUITE" amd64 apt-cache pkgnames \
			linux-source- | sort -V | tail -n 1)
		;;
	linux-image-*)
		arch=$KERNEL_DEBIAN_ARCH
		package=$(apt_field "$KERNEL_SUITE" "$arch" "$package" Depends |
			grep -o 'linux-image-[^ ,]*' | sed -n 1p) ||
			die "Debian $KERNEL_SUITE has no $KERNEL_PACKAGE for $arch"
		;;
	esac
	echo "$package $(apt_field "$KERNEL_SUITE" "$arch" "$package" Version)"
}

# Sets KERNEL_DIR, which holds config-time and built files and so serves as
# KDIR, and KERNEL_SOURCE. Builds nothing.
kernel_locate() {
	local found key

	if [[ ${TICKPROF_KDIR:-} ]]; then
		own_kernel_locate
		return
	fi
	found=$(remembered "$KERNEL_SUITE-$KERNEL_PACKAGE" kernel_find_package)
	KERNEL_DEB=${found% *}
	KERNEL_SOURCE=$CACHE/source/linux-${found#* }
	key=$({
		echo "$found"
		((${#KERNEL_CONFIGS[@]} == 0)) || kernel_options
	} | digest)
	KERNEL_DIR=$CACHE/kernel/$KERNEL_NAME-$key
}

# Makes sure that the loaded board's kernel is built.
kernel_need() {
	local lock=$CACHE/kernel/lock

	kernel_locate
	[[ ${TICKPROF_KDIR:-} || -f $KERNEL_DIR/.built ]] && return
	say "the $KERNEL_NAME kernel is not cached yet; this takes a few minutes"
	need_packages kernel "$BOARD_TRIPLE"
	# Builds go one at a time on the whole machine: each uses every core.
	((${#KERNEL_CONFIGS[@]})) || lock=$KERNEL_DIR.lock
	locked "$lock" kernel_create
}

kernel_create() {
	[[ -f $KERNEL_DIR/.built ]] && return
	if ((${#KERNEL_CONFIGS[@]})); then
		kernel_configure
		kernel_compile
	else
		stock_unpack
	fi
	touch "$KERNEL_DIR/.built"
	ln -sfn "${KERNEL_DIR##*/}" "$CACHE/kernel/$KERNEL_NAME"
}

kernel_unpack_source() {
	local dir=$1

	say "unpacking $KERNEL_DEB"
	apt_unpack "$dir/deb" "$KERNEL_SUITE" amd64 "$KERNEL_DEB"
	# A third of the tree is register lists for one family of GPUs.
	xz -dc -T0 "$dir/deb/usr/src/$KERNEL_DEB.tar.xz" |
		tar -x -C "$dir" --strip-components=1 --no-same-owner \
			--exclude='*/drm/amd/include/asic_reg'
	rm -r "$dir/deb"
}

# kernel_make ARG...: make, for the loaded board's kernel or a module of it.
kernel_make() {
	"${KERNEL_MAKE_PREFIX[@]}" make -j"$JOBS" ARCH="$KERNEL_ARCH" CROSS_COMPILE="$BOARD_TRIPLE-" \
		CROSS_COMPILE_COMPAT=arm-linux-gnueabihf- \
		KBUILD_BUILD_USER=dev KBUILD_BUILD_HOST=tickprof \
		"${KERNEL_MAKE_SETTINGS[@]}" "$@"
}

kernel_configure() {
	local last=$CACHE/kernel/$KERNEL_NAME

	cached "$KERNEL_SOURCE" kernel_unpack_source
	# After a change of options, most of the last build is still good.
	if [[ ! -d $KERNEL_DIR && $last/source -ef $KERNEL_SOURCE ]]; then
		rm -rf "$KERNEL_DIR.new"
		cp -a "$last/" "$KERNEL_DIR.new"
		rm "$KERNEL_DIR.new/.built"
		mv "$KERNEL_DIR.new" "$KERNEL_DIR"
	fi
	mkdir -p "$KERNEL_DIR"
	kernel_options >"$KERNEL_DIR/asked.config"
	logged "$KERNEL_DIR/build.log" kernel_make -C "$KERNEL_SOURCE" \
		O="$KERNEL_DIR" KCONFIG_ALLCONFIG="$KERNEL_DIR/asked.config" \
		allnoconfig
	kernel_check_options
}

# Kconfig silently drops an option whose dependencies are not met.
kernel_check_options() {
	local lost

	lost=$(awk -F= 'NR == FNR { if (/^CONFIG_/) got[$1] = $2; next }
		($1 in got ? got[$1] : "n") != $2 { printf " %s", $0 }' \
		"$KERNEL_DIR/.config" "$KERNEL_DIR/asked.config")
	[[ $lost ]] || return 0
	say "the $KERNEL_NAME kernel did not take:$lost"
	# A new kernel may rename an option any day; that should stop nobody.
	[[ $KERNEL_PACKAGE == newest ]] || die "mend tests/board/boards/config/"
}

# kernel_make_once ARG...: for a kernel proper, which our own cache keeps.
# ccache would miss on every file, and a miss costs nearly half as much again.
kernel_make_once() {
	CCACHE_DISABLE=1 kernel_make "$KERNEL_QUIRK" "$@"
}

# kernel_make_quickly ARG...: with no warnings, which in Linux's own code we ignore.
kernel_make_quickly() {
	local links status=0

	links=$(mktemp -d)
	ln -s "$ROOT/scripts/dev/quick-gcc" "$links/$BOARD_TRIPLE-gcc"
	PATH=$links:$PATH kernel_make_once "$@" || status=$?
	rm -r "$links"
	return "$status"
}

kernel_compile() {
	say "building the $KERNEL_NAME kernel in $KERNEL_DIR"
	logged "$KERNEL_DIR/build.log" kernel_make_quickly -C "$KERNEL_DIR" \
		"${KERNEL_TARGETS[@]}"
}

verb_kernel() {
	local name

	(($#)) || die "usage: ./dev kernel BOARD..."
	for name; do
		board_load "$name"
		kernel_need
		echo "$KERNEL_DIR"
	done
}
