# SPDX-License-Identifier: GPL-2.0-or-later
# The Debian packages that each job needs on this machine.

declare -A PACKAGES=(
	[build]='autoconf automake ccache make gcc libc6-dev pkgconf'
	[host]='binutils-multiarch-dev check libdebuginfod-dev libdw-dev
		libelf-dev libiberty-dev liblzma-dev libncurses-dev libpopt-dev
		libzstd-dev zlib1g-dev'
	[kernel]='bc bison flex gcc kmod libc6-dev libelf-dev make xz-utils'
	[board]='cpio kmod'
	[source]='bzip2 dpkg-dev'
	[test]='jq procps'
	[fuzz]='clang libclang-rt-dev'
	[javascript]='node-typescript'
	[lint]='clang-format clang-tidy shellcheck sparse'

	[arm-linux-gnueabihf]='gcc-arm-linux-gnueabihf libc6-dev-armhf-cross'
	[aarch64-linux-gnu]='gcc-aarch64-linux-gnu libc6-dev-arm64-cross
		gcc-arm-linux-gnueabihf libc6-dev-armhf-cross'
	[riscv64-linux-gnu]='gcc-riscv64-linux-gnu libc6-dev-riscv64-cross'
	[mips-linux-gnu]='gcc-mips-linux-gnu libc6-dev-mips-cross'
	[powerpc-linux-gnu]='gcc-powerpc-linux-gnu'
	[x86_64-linux-gnu]='gcc libc6-dev'

	[qemu-system-arm]='qemu-system-arm'
	[qemu-system-aarch64]='qemu-system-arm'
	[qemu-system-riscv64]='qemu-system-misc'
	[qemu-system-mips]='qemu-system-mips'
	[qemu-system-x86_64]='qemu-system-x86'
)

as_root() {
	if ((EUID == 0)); then
		"$@"
	elif type -P sudo >/dev/null; then
		sudo "$@"
	else
		die "run this as root, then try again: $*"
	fi
}

apt_refresh_machine() {
	as_root apt-get -qq update </dev/null >&2 ||
		say "apt-get update failed; going on with the lists at hand"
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
			echo "$package"
	done
}

packages_install() {
	local missing

	mapfile -t missing < <(packages_missing "$@" | sort -u)
	((${#missing[@]})) || return 0
	say "installing ${missing[*]}"
	apt_refresh_machine
	logged "$CACHE/install.log" as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -o DPkg::Lock::Timeout=600 install -y \
		--no-install-recommends "${missing[@]}"
}

# need_packages NAME...: each a row of the table above, or else a package.
need_packages() {
	local name list='' wanted

	# Elsewhere than on Debian, configure says what is missing.
	type -P dpkg-query >/dev/null || return 0
	for name; do
		list+=" ${PACKAGES[$name]:-$name}"
	done
	read -ra wanted <<<"${list//$'\n'/ }"
	[[ $(packages_missing "${wanted[@]}") ]] || return 0
	locked "$CACHE/install.lock" packages_install "${wanted[@]}"
}

verb_setup() {
	local for_tests

	mapfile -t for_tests < <(test_packages "$ROOT"/tests/*/*.test)
	need_packages "${!PACKAGES[@]}" "${for_tests[@]}"
}
