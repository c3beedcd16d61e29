# SPDX-License-Identifier: GPL-2.0-or-later
# Debian's own kernel images and headers, arranged like a tree that we built.
# They cost a download where a build costs minutes.

stock_unpack() {
	local release=${KERNEL_DEB#linux-image-} files=$KERNEL_DIR.files
	local headers common image parts

	headers=$files/usr/src/linux-headers-$release
	common=$(apt_field "$KERNEL_SUITE" "$KERNEL_DEBIAN_ARCH" \
		"linux-headers-$release" Depends | grep -o 'linux-headers-[^ ,]*-common')
	# The newest packages only name their parts. We need none of the modules.
	mapfile -t parts < <(apt_field "$KERNEL_SUITE" "$KERNEL_DEBIAN_ARCH" \
		"$KERNEL_DEB" Depends | grep -Eo 'linux-(base|binary)-[^ ,]*')
	say "unpacking $KERNEL_DEB"
	rm -rf "$files" "$KERNEL_DIR"
	apt_unpack "$files" "$KERNEL_SUITE" "$KERNEL_DEBIAN_ARCH" "$KERNEL_DEB" \
		"${parts[@]}" "linux-headers-$release" "$common"
	# Newer packages count on /lib being a link into /usr.
	[[ -e $files/lib ]] || ln -s usr/lib "$files/lib"
	sed -i "s|/usr/src/|$files/usr/src/|" "$headers/Makefile"
	stock_add_build_tools "$files" "$release" "$headers" "$files/usr/src/$common"
	stock_use_our_compiler "$headers"
	# Where the headers have a vmlinux, it holds types and no code.
	rm -f "$headers/vmlinux"
	ln -s "$headers" "$KERNEL_DIR"
	ln -s "$files/usr/src/$common" "$KERNEL_DIR/source"
	image=$(compgen -G "$files/boot/vmlinu[xz]-$release") ||
		image=$files/usr/lib/modules/$release/vmlinuz
	ln -s "$image" "$KERNEL_DIR/$KERNEL_IMAGE"
	[[ -z $KERNEL_DTB ]] || stock_add_device_tree "$files/usr/lib/$KERNEL_DEB"
	# Other architectures' images are bare memory, with no ELF file inside.
	[[ $KERNEL_ARCH != x86 ]] || stock_extract_vmlinux "$image" >"$KERNEL_DIR/vmlinux"
}

# stock_add_device_tree FOLDER: the board's, with the devices that we need turned on.
stock_add_device_tree() {
	local node

	need_packages device-tree-compiler
	cp "$1/$KERNEL_DTB" "$KERNEL_DIR"
	for node in "${KERNEL_DTB_NODES[@]}"; do
		fdtput -t s "$KERNEL_DIR/$KERNEL_DTB" "$node" status okay
	done
}

# stock_add_build_tools FILES RELEASE HEADERS...: Kbuild's programs must run on
# this machine, so they come from its Debian, in the kernel's own series. For a
# series that is too new, they come from the kernel's, with their C library.
stock_add_build_tools() {
	local files=$1 series=${2%.*} arch package headers

	arch=$(dpkg --print-architecture)
	if package=$(apt_run bookworm "$arch" apt-cache pkgnames linux-kbuild- |
		grep -E "^linux-kbuild-$series(\.|\$)" | sort -V | tail -n 1); then
		apt_unpack "$files" bookworm "$arch" "$package"
	else
		package=linux-kbuild-${2%-*}
		apt_unpack "$files" "$KERNEL_SUITE" "$arch" "$package" libc6
		backport_relocate "$files" "$files/usr/lib/$package"
	fi
	for headers in "${@:3}"; do
		ln -sfn "$files/usr/lib/$package"/{scripts,tools} "$headers"
	done
}

# stock_use_our_compiler HEADERS: those of a later Debian name its gcc, and have
# recorded flags that only that gcc knows.
stock_use_our_compiler() {
	sed -i 's/gcc-[0-9][0-9]*/gcc/' "$1/.kernelvariables"
	sed -i -E '/CONFIG_CC_HAS_(MIN_FUNCTION_ALIGNMENT|COUNTED_BY|ANNOTATE|ASSUME)/d' \
		"$1"/include/{config/auto.conf,generated/autoconf.h}
}

# The ELF file inside a bzImage: code and build id, but no symbols.
stock_extract_vmlinux() {
	local sectors offset length

	sectors=$(od -An -tu1 -j$((0x1f1)) -N1 "$1")
	read -r offset length < <(od -An -tu4 -j$((0x248)) -N8 "$1")
	dd if="$1" iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((sectors + 1) * 512 + offset)) count="$length" |
		xz -dc --single-stream
}
