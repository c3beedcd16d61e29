# SPDX-License-Identifier: GPL-2.0-or-later
# Which distribution this machine runs, and so what ./dev can do on it.

# Sets MACHINE_NAME, and MACHINE_DEBIAN: Debian's release number, or else 0.
machine_identify() {
	local file=${TICKPROF_OS_RELEASE:-/etc/os-release} key value id='' version=''

	MACHINE_NAME='an unknown system'
	MACHINE_DEBIAN=0
	[[ -r $file ]] || return 0
	while IFS='=' read -r key value; do
		value=${value//[\"\']/}
		case $key in
		ID) id=$value ;;
		VERSION_ID) version=${value%%.*} ;;
		PRETTY_NAME) MACHINE_NAME=$value ;;
		esac
	done <"$file"
	# Testing and unstable have no number.
	[[ $id != debian ]] || MACHINE_DEBIAN=${version:-99}
}

machine_identify

# need_debian WHAT
need_debian() {
	((MACHINE_DEBIAN < 12)) || return 0
	die "$1 needs Debian 12 or 13, whose packages the emulated boards are made" \
		"of, and this is $MACHINE_NAME. Run it in a Debian container. These work" \
		"here: ./dev build, ./dev test unit, and make board-kit for your own board"
}

# A compiler that we have not tried may warn of something new.
machine_is_tested() {
	((MACHINE_DEBIAN == 12 || MACHINE_DEBIAN == 13))
}

machine_has_apt() {
	type -P apt-get >/dev/null && type -P dpkg-query >/dev/null
}

# Prints what a build lacks, where we cannot ask apt.
machine_missing() {
	local name

	for name in autoreconf automake flock gcc make pkg-config; do
		type -P "$name" >/dev/null || echo "$name"
	done
	if type -P pkg-config >/dev/null; then
		for name in libarchive libdw libelf libzstd ncursesw zlib; do
			pkg-config --exists "$name" || echo "$name's headers"
		done
	fi
	if type -P gcc >/dev/null; then
		gcc -DPACKAGE -E -include dis-asm.h -x c /dev/null &>/dev/null ||
			echo "binutils' headers"
	fi
}

machine_check_for_build() {
	local missing

	missing=$(machine_missing)
	[[ -z $missing ]] || die "$MACHINE_NAME has no apt, so install these with its" \
		"own package manager, then try again: ${missing//$'\n'/, }"
}

machine_bootstrap() {
	local mirror

	mirror=$(apt_need_mirror)
	say "installing a minimal Debian $2"
	logged "$1.log" debootstrap --variant=minbase "$2" "$1" "$mirror"
	rm "$1.log" "$1"/var/cache/apt/archives/*.deb
}

# Prints a folder that holds a minimal Debian, which reaches the mirror as we do.
verb_debian() {
	local dir=$CACHE/debian/${1:-} security

	[[ $# == 1 && $1 =~ ^[a-z]+$ ]] || DIE_STATUS=2 die "usage: ./dev debian SUITE"
	((EUID == 0)) || die "debootstrap needs root; run this with sudo"
	need_packages debootstrap
	cached "$dir" machine_bootstrap "$1"
	cp -L /etc/{hosts,resolv.conf} "$dir/etc"
	apt-config dump | sed -En '/^Acquire::(https?::|Check-)/p' \
		>"$dir/etc/apt/apt.conf.d/90mirror"
	security=$(apt_mirror Debian-Security)
	echo "${security:+deb $security $1-security main}" \
		>"$dir/etc/apt/sources.list.d/security.list"
	echo "$dir"
}
