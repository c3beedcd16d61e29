# SPDX-License-Identifier: GPL-2.0-or-later
# Builds the driver and the test modules against a board's kernel. Kbuild
# writes beside its sources, so it is given a mirror of them, made of links.

# module_mirror DIR FOLDER...: links to those folders of the checkout, in DIR.
module_mirror() {
	local dir=$1

	shift
	mkdir -p "$dir"
	find "$dir" -xtype l -delete
	(cd "$ROOT" && find "$@" -type d) | (cd "$dir" && xargs mkdir -p)
	(cd "$ROOT" && find "$@" -type f \( -name '*.[chS]' -o -name '*.sh' \
		-o -name '*.mk' -o -name 'K[bc]*' -o -name 'Makefile*' \
		-o -perm -u+x \)) |
		while read -r file; do
			[[ $dir/$file -ef $ROOT/$file ]] ||
				ln -sf "$ROOT/$file" "$dir/$file"
		done
}

# Kbuild reaches the mirror through this descriptor. The path is then the same in
# every checkout, which lets the checkouts share ccache's objects.
MODULE_TOP=/dev/fd/7

# module_make TREE FOLDER ARG...
module_make() {
	use_ccache
	# BTF, which Debian's kernel asks for, would need pahole.
	CCACHE_DEPEND=1 CCACHE_NOHASHDIR=1 kernel_make -s -C "$KERNEL_DIR" \
		M="$MODULE_TOP/$2" CONFIG_DEBUG_INFO_BTF_MODULES= "${@:3}" modules \
		7<"$1" 2>&1 </dev/null 9>&- | sed "s|$MODULE_TOP/||g" >&2 ||
		die "the module in $2/ did not build for $BOARD"
}

# module_make_driver ARG...: the kernel's extra warnings are errors, except in a
# user's tree, whose own headers may cause them.
# shellcheck disable=SC2120 # lint.sh passes some
module_make_driver() {
	local flags='-Werror -Wno-missing-include-dirs' strict

	# Debian's kernels ask for debug data, which is slow to make and to load.
	((${#KERNEL_CONFIGS[@]})) || flags+=' -g0'
	strict=(W=1 KCFLAGS="$flags")
	[[ -z ${TICKPROF_KDIR:-} ]] || strict=()
	module_make "$(module_tree)" kernel "${strict[@]}" "$@"
}

# Prints where the loaded board's modules are built. Kbuild cannot work in a
# path that has a space.
module_tree() {
	local base=$BUILD

	[[ $ROOT != *[[:space:]:]* ]] || base=$CACHE/builds/$(digest <<<"$ROOT")
	echo "$base/module/${KERNEL_DIR##*/}"
}

# Builds the driver for the loaded board and prints its path. The caller locks.
module_driver() {
	local tree stamp

	tree=$(module_tree)
	stamp=$tree/built
	if changed_since "$stamp" "$ROOT"/{include,kernel,portable}; then
		module_mirror "$tree" include kernel portable
		touch "$stamp.new"
		module_make_driver
		mv "$stamp.new" "$stamp"
	fi
	echo "$tree/kernel/tickprof.ko"
}

# module_test NAME: the same for tests/modules/NAME.c.
module_test() {
	local name=$1 sources=$ROOT/tests/modules dir

	[[ -f $sources/$name.c ]] || die "there is no tests/modules/$name.c"
	dir=$(module_tree)/tests/$name
	if changed_since "$dir/$name.ko" "$sources"; then
		mkdir -p "$dir"
		ln -sf "$sources/$name.c" "$dir"
		# Old Kbuilds take a quoted -I for a path relative to the kernel's source.
		printf 'obj-m := %s.o\nccflags-y := -g -iquote "%s" -iquote "%s"\n' "$name" \
			"$sources" "$ROOT" >"$dir/Kbuild"
		module_make "${dir%/tests/*}" "tests/$name"
		touch "$dir/$name.ko"
	fi
	echo "$dir/$name.ko"
}

verb_module() {
	(($# == 1 || $# == 2)) ||
		DIE_STATUS=2 die "usage: ./dev module BOARD [NAME]"
	board_load "$1"
	need_packages kernel "$BOARD_TRIPLE"
	kernel_need
	if (($# == 1)); then
		locked "$ROOT/$BUILD_LOCK" module_driver
	else
		locked "$ROOT/$BUILD_LOCK" module_test "$2"
	fi
}
