# SPDX-License-Identifier: GPL-2.0-or-later
# The Debian packages that each job needs on this machine.

declare -A PACKAGES=(
	[build]='autoconf automake ccache make gcc libc6-dev pkgconf'
	[host]='binutils-multiarch-dev check libarchive-dev libdebuginfod-dev libdw-dev
		libelf-dev libiberty-dev liblzma-dev libncurses-dev
		libzstd-dev zlib1g-dev'
	[kernel]='bc bison flex gcc kmod libc6-dev libelf-dev make xz-utils'
	[board]='cpio kmod'
	[source]='bzip2 dpkg-dev'
	[test]='jq procps'
	[fuzz]='clang libclang-rt-dev'
	[javascript]='node-typescript'
	[lint]='clang-format clang-tidy shellcheck sparse'

	[arm-linux-gnueabihf]='gcc-arm-linux-gnueabihf libc6-dev-armhf-cross'
	[arm-linux-gnueabi]='gcc-arm-linux-gnueabi libc6-dev-armel-cross'
	[aarch64-linux-gnu]='gcc-aarch64-linux-gnu libc6-dev-arm64-cross
		gcc-arm-linux-gnueabihf libc6-dev-armhf-cross'
	[riscv64-linux-gnu]='gcc-riscv64-linux-gnu libc6-dev-riscv64-cross'
	[mips-linux-gnu]='gcc-mips-linux-gnu libc6-dev-mips-cross'
	[mipsel-linux-gnu]='gcc-mipsel-linux-gnu libc6-dev-mipsel-cross'
	[powerpc-linux-gnu]='gcc-powerpc-linux-gnu libc6-dev-powerpc-cross'
	[x86_64-linux-gnu]='gcc libc6-dev'

	[qemu-system-arm]='qemu-system-arm'
	[qemu-system-aarch64]='qemu-system-arm'
	[qemu-system-riscv64]='qemu-system-misc'
	[qemu-system-mips]='qemu-system-mips'
	[qemu-system-mips64el]='qemu-system-mips'
	[qemu-system-mipsel]='qemu-system-mips'
	[qemu-system-x86_64]='qemu-system-x86'
)

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

can_be_root() {
	((EUID == 0)) || type -P sudo >/dev/null
}

apt_refresh_machine() {
	can_be_root || die "run this as root, then try again: apt-get update"
	as_root apt-get -qq update </dev/null >&2 ||
		say "apt-get update failed; going on with the lists at hand"
}

# A later release may rename a package. The new one then provides the old name.
package_is_provided() {
	[[ $(dpkg-query -W -f '${db:Status-Status}, ${Provides}\n' |
		grep '^installed') == *", $1 (="* ]]
}

# Prints those of its arguments that are not installed.
packages_missing() {
	local package installed

	installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" \
		2>/dev/null || true)
	for package; do
		# Node.js's own package holds npm, and conflicts with Debian's.
		[[ $package != npm || ! $(type -P npm) ]] || continue
		[[ $installed$'\n' == *"installed $package"$'\n'* &&
			$installed$'\n' != *"not-installed $package"$'\n'* ]] ||
			package_is_provided "$package" || echo "$package"
	done
}

packages_install() {
	local missing

	mapfile -t missing < <(packages_missing "$@" | sort -u)
	((${#missing[@]})) || return 0
	can_be_root || die "run this as root, then try again: apt-get update &&" \
		"apt-get install --no-install-recommends ${missing[*]}"
	say "installing ${missing[*]}"
	apt_refresh_machine
	logged "$CACHE/install.log" as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -o DPkg::Lock::Timeout=600 install -y \
		--no-install-recommends "${missing[@]}"
}

# need_packages NAME...: each a row of the table above or of BACKPORTS, or else
# a package.
#
# What a later Debian's cross compiler links needs a newer C library than the
# boards have. So there, Debian 12's compilers are unpacked in its place.
need_packages() {
	local name package wanted=() backports=()

	machine_has_apt || return 0
	for name; do
		if [[ ${BACKPORTS[$name]:-} ]]; then
			backports+=("$name")
			continue
		fi
		for package in ${PACKAGES[$name]:-$name}; do
			case $((MACHINE_DEBIAN > 12)):$package in
			0:binutils-gold) wanted+=(binutils) ;;
			1:libc6-dev-*-cross) ;;
			1:binutils-*-linux-gnu* | 1:g[c+][c+]-*-linux-gnu*)
				backports+=("${package#*-}")
				;;
			*) wanted+=("$package") ;;
			esac
		done
	done
	((${#backports[@]} == 0)) || wanted+=(gcc patchelf)
	if ((${#wanted[@]})) && [[ $(packages_missing "${wanted[@]}") ]]; then
		locked "$CACHE/install.lock" packages_install "${wanted[@]}"
	fi
	for name in "${backports[@]}"; do
		backport_need "$name"
	done
}

verb_setup() {
	local for_tests

	mapfile -t for_tests < <(test_packages "$ROOT"/tests/*/*.test)
	need_packages "${!PACKAGES[@]}" "${for_tests[@]}"
}
