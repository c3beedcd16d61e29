# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh disable=SC2154 # board-kit sets work
# The part of board-kit that judges the kernel tree in $KDIR.

# option NAME: the value of CONFIG_NAME, without quotes.
option() {
	sed -n "s/^CONFIG_$1=\"*\([^\"]*\)\"*\$/\1/p" "$KDIR/.config"
}

enabled() {
	[ "$(option "$1")" = y ]
}

# Prints the kernel's name for its architecture, and a pattern for the names of
# the compilers that can build it.
kernel_architecture() {
	if enabled ARM64; then
		echo 'arm64 aarch64*'
	elif enabled ARM; then
		echo 'arm arm*'
	elif enabled X86; then
		echo 'x86 *86*'
	elif enabled RISCV; then
		echo 'riscv riscv*'
	elif enabled MIPS; then
		echo 'mips mips*'
	elif enabled PPC; then
		echo 'powerpc p*pc*'
	else
		sed -n 's|^# Linux/\([^ ]*\) .*|\1 *|p' "$KDIR/.config"
	fi
}

check_tree() {
	[ -d "$KDIR" ] || die "KDIR=$KDIR is not a folder." \
		"Name the folder in which the board's kernel was built."
	[ -f "$KDIR/.config" ] || die "$KDIR has no .config." \
		"Name the folder in which the board's kernel was built (its O=, if any)," \
		"or put the board's /proc/config.gz there, unpacked, as .config."
	enabled MODULES || die "This kernel cannot load modules." \
		"Rebuild it with CONFIG_MODULES=y, or build the driver in."
	if [ ! -f "$KDIR/include/generated/autoconf.h" ] ||
		[ ! -f "$KDIR/scripts/mod/modpost" ]; then
		die "The kernel in $KDIR is configured, but not built." \
			"Build it, or at least run 'make modules_prepare' there."
	fi
}

# advise OPTION COST
advise() {
	enabled "$1" || say "note: without CONFIG_$1, $2."
}

check_options() {
	enabled PROC_FS || die "This kernel has no /proc, which the daemon reads." \
		"Rebuild it with CONFIG_PROC_FS=y."
	enabled UNIX || [ "$(option UNIX)" = m ] ||
		die "This kernel has no Unix sockets, by which tickctl reaches the daemon." \
			"Rebuild it with CONFIG_UNIX=y."
	advise HIGH_RES_TIMERS "the rate is at most the tick's, $(option HZ) Hz"
	advise KALLSYMS 'kernel functions are named only from vmlinux, on the host'
	advise SYSFS "nothing proves that a vmlinux or module file is the board's"
	advise MODULE_UNLOAD 'the driver stays loaded until the next boot'
}

# Sets SIGN_KEY and SIGN_CERT if the module can be signed.
check_signing() {
	enabled MODULE_SIG || return 0
	if [ -n "${SIGN_KEY:-}" ]; then
		[ -r "$SIGN_KEY" ] || die "Cannot read SIGN_KEY=$SIGN_KEY."
		SIGN_CERT=${SIGN_CERT:-$SIGN_KEY}
	elif [ -r "$KDIR/certs/signing_key.x509" ]; then
		SIGN_KEY=$(option MODULE_SIG_KEY)
		[ "${SIGN_KEY#/}" != "$SIGN_KEY" ] || SIGN_KEY=$KDIR/$SIGN_KEY
		[ -f "$SIGN_KEY" ] || SIGN_KEY=
		SIGN_CERT=$KDIR/certs/signing_key.x509
	fi
	[ -z "${SIGN_KEY:-}" ] || return 0
	if enabled MODULE_SIG_FORCE; then
		die "This kernel loads only signed modules (CONFIG_MODULE_SIG_FORCE)," \
			"and its key is not in $KDIR." \
			"Add SIGN_KEY=private-key.pem SIGN_CERT=certificate.x509."
	fi
	say "note: the module is unsigned, so a board under secure boot or" \
		"lockdown will refuse it. SIGN_KEY= and SIGN_CERT= sign it."
}

check_symbol_list() {
	if [ ! -s "$KDIR/Module.symvers" ]; then
		if enabled MODVERSIONS; then
			die "$KDIR has no Module.symvers, and this kernel checks the" \
				"versions in it (CONFIG_MODVERSIONS). Build the whole kernel," \
				"or copy that file from the build that runs on the board."
		fi
		say "note: $KDIR has no Module.symvers, so a missing export will" \
			"show only when the module is loaded."
	elif enabled TRIM_UNUSED_KSYMS; then
		say "note: this kernel exports only what its own modules use" \
			"(CONFIG_TRIM_UNUSED_KSYMS). Finding out if that is enough."
	fi
}

# check_imports MODULE: does the kernel export all that it needs?
check_imports() {
	[ -s "$KDIR/Module.symvers" ] || return 0
	"${CROSS_COMPILE}nm" -u "$1" | awk '$1 == "U" { print $2 }' >"$work/imports"
	missing=$(awk 'NR == FNR { exported[$2]; next }
		!($1 in exported) && $1 !~ /^(_GLOBAL_OFFSET_TABLE_|\.TOC\.)$/' \
		"$KDIR/Module.symvers" "$work/imports")
	[ -n "$missing" ] || return 0
	missing=$(echo "$missing" | xargs | fold -s -w 76)
	enabled TRIM_UNUSED_KSYMS ||
		die "This kernel does not export what the driver needs:" "$missing" \
			"Check that Module.symvers comes from a whole build of this tree."
	cp "$work/imports" tickprof-symbols.txt
	die "CONFIG_TRIM_UNUSED_KSYMS has removed exports that the driver needs:" \
		"$missing" "Rebuild the kernel without that option, or with" \
		"CONFIG_UNUSED_KSYMS_WHITELIST=\"$PWD/tickprof-symbols.txt\"."
}
