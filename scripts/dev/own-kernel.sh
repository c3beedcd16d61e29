# SPDX-License-Identifier: GPL-2.0-or-later
# Boots a kernel that the user has built, in place of a board's own. Its folder
# is in TICKPROF_KDIR, which ./dev test --kdir sets. Nothing is written there.

# What a board's root and the way out to the host need, beyond the kit's checks.
OWN_KERNEL_OPTIONS=(BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT DEVTMPFS SYSFS
	PROC_SYSCTL PRINTK KALLSYMS UNIX)

# own_kernel_ask FUNCTION [ARG...]: runs one of the kit's, on that tree.
own_kernel_ask() (
	KDIR=$TICKPROF_KDIR
	# shellcheck source=packaging/kit/check-kernel.sh
	. "$ROOT/packaging/kit/check-kernel.sh"
	"$@"
)

own_kernel_arch() {
	own_kernel_ask kernel_architecture | cut -d ' ' -f 1
}

# Prints the board for which that tree lacks the fewest options. Of several, the
# one with the shortest name is the plainest.
own_kernel_board() {
	local arch name lacks best=

	arch=$(own_kernel_arch)
	best=$(for name in $(board_names); do
		board_load "$name"
		[[ $KERNEL_ARCH == "$arch" ]] || continue
		# A stock kernel has no list of options to show its machine.
		lacks=999
		((${#KERNEL_CONFIGS[@]} == 0)) || lacks=$(own_kernel_missing | wc -w)
		echo "$lacks ${#name} $name"
	done | sort -n -k 1,1 -k 2,2 | sed -n '1s/.* //p')
	[[ $best ]] || die "$TICKPROF_KDIR is a kernel for $arch, and no emulated" \
		"board has that CPU; use make board-kit on a real one"
	echo "$best"
}

# own_kernel_use DIR: for all that this command starts.
own_kernel_use() {
	export TICKPROF_KDIR=$1
	own_kernel_ask check_tree || exit
	TICKPROF_KDIR=$(cd "$1" && pwd -P)
}

# Prints the options that the tree lacks, to run on the loaded board.
own_kernel_missing() {
	local name wanted=("${OWN_KERNEL_OPTIONS[@]}") missing=

	case $BOARD_VIRTIO in
	device) wanted+=(VIRTIO_CONSOLE VIRTIO_MMIO) ;;
	pci) wanted+=(VIRTIO_CONSOLE VIRTIO_PCI) ;;
	esac
	# The machine and its console are the board's own kernel's.
	((${#KERNEL_CONFIGS[@]} == 0)) || mapfile -t -O ${#wanted[@]} wanted < <(
		kernel_options | sed -En 's/^CONFIG_(ARCH_VIRT|ARCH_VERSATILE|MIPS_MALTA|CPU_(BIG|LITTLE)_ENDIAN|SERIAL_.*_CONSOLE)=y/\1/p')
	for name in "${wanted[@]}"; do
		grep -qx "CONFIG_$name=y" "$TICKPROF_KDIR/.config" ||
			missing+=" CONFIG_$name=y"
	done
	echo "$missing"
}

own_kernel_check_options() {
	local missing

	missing=$(own_kernel_missing)
	[[ -z $missing ]] || die "the kernel in $TICKPROF_KDIR cannot run on the" \
		"emulated $BOARD board; rebuild it with$missing, or choose another --board"
}

own_kernel_find_image() {
	local boot=arch/$KERNEL_ARCH/boot image

	for image in "$KERNEL_IMAGE" "$boot/${KERNEL_IMAGE##*/}" "$boot/bzImage"; do
		[[ ! -f $TICKPROF_KDIR/$image ]] || break
	done
	[[ -f $TICKPROF_KDIR/$image && -f $TICKPROF_KDIR/Module.symvers ]] ||
		die "$TICKPROF_KDIR lacks $KERNEL_IMAGE or Module.symvers;" \
			"build the kernel's image and its modules there"
	KERNEL_IMAGE=$image
}

# Makes that tree the loaded board's kernel. KERNEL_DIR is a link whose name
# changes with each build of the tree, so that our modules are rebuilt too.
own_kernel_locate() {
	local arch key flags

	own_kernel_use "$TICKPROF_KDIR"
	own_kernel_ask check_version || exit
	arch=$(own_kernel_arch)
	[[ $arch == "$KERNEL_ARCH" ]] ||
		die "$TICKPROF_KDIR is a kernel for $arch, but $BOARD is a board for" \
			"$KERNEL_ARCH; leave --board out, or choose another"
	own_kernel_check_options
	own_kernel_find_image
	flags=$(own_kernel_ask compiler_settings)
	read -ra KERNEL_MAKE_SETTINGS <<<"${CROSS_COMPILE:+CROSS_COMPILE=$CROSS_COMPILE} $flags"
	key=$(stat -c "%n %Y ${KERNEL_MAKE_SETTINGS[*]}" \
		"$TICKPROF_KDIR"/{.config,"$KERNEL_IMAGE"} | digest)
	KERNEL_DIR=$CACHE/kernel/own-$key
	mkdir -p "$CACHE/kernel"
	[[ -e $KERNEL_DIR ]] || ln -sfn "$TICKPROF_KDIR" "$KERNEL_DIR"
	BOARD_MODULES=()
	BOARD_CHECKS=
	# check-console knows the kernel's lines by their time stamps.
	BOARD_CMDLINE+=' printk.time=1'
}
