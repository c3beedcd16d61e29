# SPDX-License-Identifier: GPL-2.0-or-later
# Tools from another release of Debian than the machine's. They come with their
# own C library, and run unpacked in the cache, so the machine's packages stay as
# they are.

# A suite and its packages. Each name also starts those of the row's commands.
declare -A BACKPORTS=(
	[loongarch64-linux-gnu]='trixie gcc-14-loongarch64-linux-gnu libc6-dev-loong64-cross'
	# Under -icount, QEMU 10 aborts when a LoongArch CPU interrupts itself.
	[qemu-system-loongarch64]='sid qemu-system-misc'
	# QEMU 7.2 refuses a form of mffs that libm uses, and real cores accept.
	[qemu-system-ppc]='trixie qemu-system-ppc'
)

# backport_wrap PROGRAM LOADER: for a program at a fixed address, such as gcc,
# whose segments patchelf can make overlap.
backport_wrap() {
	mv "$1" "$1.elf"
	chmod -x "$1.elf"
	cat >"$1" <<-END
		#!/bin/sh
		exec "$2" --library-path "${2%/*}" --argv0 "\$0" "\$(readlink -f "\$0").elf" "\$@"
	END
	chmod +x "$1"
}

# backport_relocate TOP FOLDER...: points the programs in those folders at the
# libraries that are, or will be, under TOP.
backport_relocate() {
	local libraries loader program programs

	need_packages gcc patchelf
	libraries=$1/usr/lib/$(gcc -print-multiarch)
	mapfile -t programs < <(find "${@:2}" -type f -perm -u+x)
	for program in "${programs[@]}"; do
		loader=$(patchelf --print-interpreter "$program" 2>/dev/null) || continue
		if [[ $(readelf -h "$program") == *' EXEC '* ]]; then
			backport_wrap "$program" "$libraries/${loader##*/}"
			continue
		fi
		patchelf --set-interpreter "$libraries/${loader##*/}" "$program"
		# Unlike a run path, this kind also serves the libraries' own needs.
		patchelf --force-rpath --set-rpath "$libraries" "$program"
	done
}

backport_unpack() {
	local dir=$1 name=$2 final=${1%.new} arch suite packages

	arch=$(dpkg --print-architecture)
	# A name that has no row is a cross compiler's; see need_packages.
	read -ra packages <<<"${BACKPORTS[$name]:-bookworm g++-$name}"
	suite=${packages[0]}
	say "unpacking $name from Debian $suite"
	mapfile -t packages < <(apt_closure "$suite" "$arch" "${packages[@]:1}" |
		grep -Evx 'qemu-system-(riscv|s390x)')
	# Debian 12 still has some libraries in /lib.
	mkdir -p "$dir/usr/lib"
	ln -s usr/lib "$dir/lib"
	apt_unpack "$dir" "$suite" "$arch" "${packages[@]}"
	find "$dir/usr/bin" ! -type d ! -name "$name*" -delete
	mkdir -p "$dir/usr/libexec"
	backport_relocate "$final" "$dir"/usr/{bin,libexec}
	# A cross compiler's libc.so is a script that names files by full path.
	find "$dir/usr" -type f -name 'lib[cm].so' -exec \
		sed -i "s| /usr/| $final/usr/|g" {} +
}

# backport_need NAME: puts that row's commands on the path.
backport_need() {
	local dir=$CACHE/backports/$1 program command

	cached "$dir" backport_unpack "$1"
	mkdir -p "$BACKPORT_BIN"
	for program in "$dir"/usr/bin/*; do
		[[ -x $program ]] || continue
		# Debian adds the version to a compiler's name, as in gcc-14.
		command=${program%-[0-9][0-9]}
		command=$BACKPORT_BIN/${command##*/}
		[[ -e $command ]] || ln -sfn "$program" "$command"
	done
}
