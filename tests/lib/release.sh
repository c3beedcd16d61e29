# SPDX-License-Identifier: GPL-2.0-or-later
# For tests of what users receive: copies of the project outside the checkout.

VERSION=$(sed -n 's/^AC_INIT(\[tickprof\], *\[\([^]]*\)\].*/\1/p' "$ROOT/configure.ac")

# Lets ccache, if it is here, see that all these copies are the same source.
export CCACHE_BASEDIR=$SCRATCH CCACHE_NOHASHDIR=1
export CCACHE_DIR=${CCACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ccache}

# export_tree DIR: the project's files as they stand, with nothing generated.
export_tree() {
	mkdir "$1"
	if [[ -e $ROOT/.git ]]; then
		git -C "$ROOT" ls-files -z -co --exclude-standard |
			tar -c -C "$ROOT" --ignore-failed-read --null -T - | tar -x -C "$1"
	else
		tar -c -C "$ROOT" --exclude=./build . | tar -x -C "$1"
	fi
}

# Packs the checkout with make dist, and unpacks it here as tickprof-$VERSION.
unpack_release() {
	{
		flock 9
		make -s -C "$ROOT/build/host" dist-gzip >/dev/null
		tar -xzf "$ROOT/build/host/tickprof-$VERSION.tar.gz"
	} 9>"$ROOT/build/lock"
}

# assert_split FOLDED: the profile of tests/workloads/pair.c is right.
assert_split() {
	assert_at_least "$(weight "$1" ';hot_[ab]$')" 300
	assert_within "$(share "$1" ';main;hot_a$' ';hot_[ab]$')" 75 10 'share of hot_a'
}
