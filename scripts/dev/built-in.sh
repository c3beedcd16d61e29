# SPDX-License-Identifier: GPL-2.0-or-later
# A board's kernel with the driver built in, made as a user would make it.

BUILT_IN_PLANTED=tests/board/boot/planted.c

# built_in_plant TREE: adds known delays to the boot. TREE is made of hard links
# into the cache, so a file must be replaced and never written in place.
built_in_plant() {
	cp "$ROOT/$BUILT_IN_PLANTED" "$1/init/planted.c"
	sed -i '$a obj-y += planted.o' "$1/init/Makefile"
	sed -i '/^void __init mem_init(void)/{
		i void planted_in_memory_setup(void);
		n
		a planted_in_memory_setup();
	}' "$1/arch/$KERNEL_ARCH/mm/init.c"
	sed -i '$a CFLAGS_init.o += -Wno-declaration-after-statement' \
		"$1/arch/$KERNEL_ARCH/mm/Makefile"
}

# built_in_compile WORK. Kbuild recompiles everything if a path changes. So where
# user namespaces are allowed, the copies are mounted over the original trees.
built_in_compile() {
	local work=$1 source=$1/source objects=$1/objects stand_in=()

	if unshare -rm true 2>/dev/null; then
		source=$KERNEL_SOURCE
		objects=$KERNEL_DIR
		# shellcheck disable=SC2016 # for the inner shell
		stand_in=(unshare -rm sh -c 'mount --bind "$1/source" "$2" &&
			mount --bind "$1/objects" "$3" && shift 3 && exec "$@"'
			sh "$work" "$source" "$objects")
	fi
	KERNEL_MAKE_PREFIX=("${stand_in[@]}")
	"$work/source/scripts/config" --file "$work/objects/.config" --enable TICKPROF
	kernel_make -C "$source" O="$objects" olddefconfig
	kernel_make_once -C "$source" O="$objects" "${KERNEL_TARGETS[0]}"
}

built_in_create() {
	local dir=$1 work=$KERNEL_DIR.built-in

	say "building the driver into the $KERNEL_NAME kernel"
	if [[ ! -d $work/objects ]]; then
		mkdir -p "$work"
		rm -rf "$work/objects.new"
		cp -a "$KERNEL_DIR" "$work/objects.new"
		mv "$work/objects.new" "$work/objects"
	fi
	rm -rf "$work/source"
	cp -al "$KERNEL_SOURCE" "$work/source"
	"$ROOT/packaging/in-tree/add-to-kernel" --marks "$work/source" >&2
	built_in_plant "$work/source"
	logged "$dir/build.log" built_in_compile "$work"
	cp "$work/objects/$KERNEL_IMAGE" "$dir/image"
	cp "$work/objects/vmlinux" "$dir/vmlinux"
	rm -rf "$work/source"
}

# Prints a folder that holds image, vmlinux and build.log.
verb_built-in() {
	local key

	(($# == 1)) || die "usage: ./dev built-in BOARD"
	board_load "$1"
	((${#KERNEL_CONFIGS[@]})) || die "$1 runs a stock kernel, which is not built here"
	kernel_need
	need_packages kernel "$BOARD_TRIPLE"
	key=$(cd "$ROOT" && { packaging/module-sources; echo $BUILT_IN_PLANTED packaging/in-tree/*; } |
		xargs cat | digest)
	locked "$CACHE/kernel/lock" cached "$KERNEL_DIR.built-in-$key" built_in_create
	echo "$KERNEL_DIR.built-in-$key"
}
