# SPDX-License-Identifier: GPL-2.0-or-later
# Builds the project out of tree, in build/NAME, for this machine or a board.

# All builds of a checkout share one lock, since any may regenerate configure.
BUILD_LOCK=build/lock

use_ccache() {
	if [[ -d /usr/lib/ccache && $PATH != */usr/lib/ccache* ]]; then
		PATH=/usr/lib/ccache:$PATH
	fi
}

# changed_since STAMP PATH...: is anything there newer than STAMP?
changed_since() {
	[[ ! -e $1 || $(find "${@:2}" -newer "$1" -print -quit 2>/dev/null) ]]
}

# Everything at the top of the tree that an installed file may be made from.
build_inputs() {
	local path

	for path in "$ROOT"/*; do
		case ${path##*/} in
		build | docs | tests | scripts | autom4te.cache) ;;
		*) echo "$path" ;;
		esac
	done
}

# build_configure NAME CONFIGURE_ARG...
build_configure() {
	local dir=$BUILD/$1

	mkdir -p "$dir"
	: >"$dir/log"
	if [[ ! -x $ROOT/configure || ! -f $ROOT/Makefile.in ]]; then
		logged "$dir/log" autoreconf --install "$ROOT"
	fi
	[[ -f $dir/Makefile && $(cat "$dir/arguments" 2>/dev/null) == "$ROOT $*" ]] &&
		return
	say "configuring build/$1"
	rm -f "$dir/config.cache"
	(cd "$dir" && CCACHE_NOHASHDIR=1 logged "$dir/log" ../../configure \
		-C --enable-oprofile-names "${@:2}")
	echo "$ROOT $*" >"$dir/arguments"
}

# build_make NAME ARG...: make, showing only warnings and errors.
build_make() {
	local dir=$BUILD/$1

	# Source paths are relative, so ccache can serve every checkout alike.
	CCACHE_NOHASHDIR=1 make -s -j"$JOBS" -C "$dir" "${@:2}" \
		>>"$dir/log" </dev/null 9>&- || die "the build in build/$1 failed"
}

# build_variable BUILD TEXT: TEXT as that build's make expands it.
build_variable() {
	make -s -C "$BUILD/$1" --eval "show: ; \$(info value: $2)" show |
		sed -n 's/^value: //p'
}

build_configure_host() {
	local strict=()

	! machine_is_tested || strict=(--enable-werror)
	build_configure host --prefix="$BUILD/stage" "${strict[@]}"
}

build_configure_sanitize() {
	build_configure sanitize --prefix="$BUILD/sanitize/stage" \
		--enable-sanitizers CFLAGS='-g -O1'
}

build_configure_board() {
	build_configure "$BOARD_TRIPLE" --host="$BOARD_TRIPLE" \
		--disable-host-tools --prefix=/usr --sysconfdir=/etc \
		--localstatedir=/var --enable-werror
}

# build_install NAME CONFIGURER [DESTDIR]. The caller locks.
build_install() {
	local stamp=$BUILD/$1/installed inputs

	mapfile -t inputs < <(build_inputs)
	changed_since "$stamp" "${inputs[@]}" || return 0
	use_ccache
	"$2"
	touch "$stamp.new"
	# A parallel make install does not wait for a new config.h.
	build_make "$1" all
	# -C leaves alone a program that has not changed, and may be running.
	build_make "$1" install DESTDIR="${3:-}" INSTALL="$(type -P install) -C"
	mv "$stamp.new" "$stamp"
}

build_host() {
	machine_has_apt || machine_check_for_build
	need_packages build host
	[[ -d $BUILD/stage ]] || rm -f "$BUILD/host/installed"
	locked "$ROOT/$BUILD_LOCK" build_install host build_configure_host
}

build_sanitized() {
	locked "$ROOT/$BUILD_LOCK" build_install sanitize build_configure_sanitize
}

# The loaded board's programs, into build/TRIPLE/root. The caller locks.
build_board_side() {
	# The flags are the same in every checkout, so ccache gains nothing from
	# running the preprocessor apart.
	CCACHE_DEPEND=1 build_install "$BOARD_TRIPLE" build_configure_board \
		"$BUILD/$BOARD_TRIPLE/root"
}

verb_build() {
	(($# == 0)) || DIE_STATUS=2 die "usage: ./dev build"
	build_host
	say "installed in $BUILD/stage"
}
