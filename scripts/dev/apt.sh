# SPDX-License-Identifier: GPL-2.0-or-later
# Fetches Debian packages of any suite and architecture, from the machine's own
# mirror, through private apt states that leave the machine's as it is.

# apt_mirror LABEL: the address of the machine's Debian or Debian-Security.
apt_mirror() {
	# shellcheck disable=SC2016 # apt's placeholder, not the shell's
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# Prints the address of the machine's Debian, which apt knows once it has lists.
apt_need_mirror() {
	local mirror

	mirror=$(apt_mirror Debian)
	if [[ -z $mirror ]]; then
		apt_refresh_machine
		mirror=$(apt_mirror Debian)
	fi
	[[ $mirror ]] || die "this machine's apt settings name no Debian mirror"
	echo "$mirror"
}

apt_sources() {
	local suite=$1 kind=$2 mirror security
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	mirror=$(apt_need_mirror)
	echo "$kind $key $mirror $suite main"
	security=$(apt_mirror Debian-Security)
	if [[ $security && $suite == bookworm && $kind == deb ]]; then
		echo "$kind $key $security $suite-security main"
	fi
}

apt_create_state() {
	local state=$1 suite=$2 arch=$3 kind=deb

	[[ -f $state/ready ]] && return
	if [[ $arch == source ]]; then
		kind='deb-src'
		arch=amd64
	fi
	mkdir -p "$state"/{lists/partial,cache/archives/partial,empty}
	apt_sources "$suite" "$kind" >"$state/sources.list"
	cat >"$state/apt.conf" <<-END
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		#clear APT::Architectures;
		APT::Architecture "$arch";
		APT::Architectures { "$arch"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Debug::NoLocking "true";
		Dir::Cache "$state/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Cache::srcpkgcache "srcpkgcache.bin";
		Dir::Etc::PreferencesParts "$state/empty";
		Dir::Etc::SourceList "$state/sources.list";
		Dir::Etc::SourceParts "$state/empty";
		Dir::State::Lists "$state/lists";
		Dir::State::status "/dev/null";
	END
	logged "$state/log" apt-get -c "$state/apt.conf" update --error-on=any
	touch "$state/ready"
}

# apt_run SUITE ARCH apt-get|apt-cache ARG...; ARCH may be "source".
apt_run() {
	local state=$CACHE/apt/$1-$2

	need_debian "a download from Debian $1"
	[[ -f $state/ready ]] ||
		locked "$state.lock" apt_create_state "$state" "$1" "$2"
	"$3" -c "$state/apt.conf" "${@:4}" </dev/null
}

# apt_fetch SUITE ARCH ARG...: an apt-get that downloads. Mirrors drop old
# versions, so a failure is tried once more with new lists.
apt_fetch() {
	apt_run "$1" "$2" apt-get -qq "${@:3}" >&2 && return
	apt_run "$1" "$2" apt-get -qq update >&2
	apt_run "$1" "$2" apt-get -qq "${@:3}" >&2 ||
		die "cannot download from Debian $1 for $2: ${*:3}"
}

# apt_field SUITE ARCH PACKAGE FIELD
apt_field() {
	apt_run "$1" "$2" apt-cache show --no-all-versions "$3" |
		sed -n "s/^$4: //p"
}

# apt_closure SUITE ARCH PACKAGE...: those packages and all they depend on.
apt_closure() {
	apt_run "$1" "$2" apt-get -s install "${@:3}" |
		awk '$1 == "Inst" { print $2 }'
}

# apt_unpack DIR SUITE ARCH PACKAGE...: their files, with no script run.
apt_unpack() {
	local dir=$1 debs deb

	debs=$(mktemp -d "$dir.debs.XXXXXX")
	(cd "$debs" && apt_fetch "$2" "$3" download "${@:4}")
	mkdir -p "$dir"
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$dir" --keep-directory-symlink --no-same-owner
	done
	rm -r "$debs"
}

# remembered NAME COMMAND...: COMMAND's output from the first time it was asked.
# This pins versions, so an update on the mirror rebuilds nothing by surprise.
remembered() {
	local file=$CACHE/versions/$1 answer

	if [[ ! -s $file ]]; then
		answer=$("${@:2}")
		[[ $answer ]] || die "Debian's package lists have no $1"
		mkdir -p "${file%/*}"
		echo "$answer" >"$file.$BASHPID"
		mv "$file.$BASHPID" "$file"
	fi
	echo "$(<"$file")"
}
