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

# Sets release.
check_version() {
	release=$(sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' \
		"$KDIR/include/generated/utsrelease.h")
	case $release in
	[0-3].* | 4.[0-3].*)
		die "This kernel is Linux $release, and the driver needs 4.4 or later." \
			"With CONFIG_PERF_EVENTS, 'tickctl record --source perf' needs no driver:" \
			"build the programs with ./configure --disable-host-tools --host=TRIPLE."
		;;
	esac
	# Only architectures that can do without an MMU are sure to name the option.
	! grep -qx '# CONFIG_MMU is not set' "$KDIR/.config" ||
		die "This kernel runs without an MMU, and samples are tied to mapped files." \
			"tickprof cannot serve it."
}

# Prints the settings with which make builds a module as the kernel was built.
compiler_settings() {
	enabled CC_IS_CLANG || return 0
	if [ -n "${LLVM:-}" ] || enabled LD_IS_LLD; then
		printf 'LLVM=%s' "${LLVM:-1}"
	else
		printf 'CC=clang'
	fi
	if enabled AS_IS_LLVM; then
		echo ' LLVM_IAS=1'
	elif enabled AS_IS_GNU; then
		echo ' LLVM_IAS=0'
	fi
}

# llvm_tool NAME: as Kbuild finds it. LLVM is 1, a suffix or a folder.
llvm_tool() {
	case ${LLVM:-} in
	*/) echo "$LLVM$1" ;;
	-*) echo "$1$LLVM" ;;
	*) echo "$1" ;;
	esac
}

# module_tool nm|objcopy|strip: the one that goes with the kernel's linker.
module_tool() {
	case $(compiler_settings) in
	LLVM=*) llvm_tool "llvm-$1" ;;
	*) echo "$CROSS_COMPILE$1" ;;
	esac
}

check_clang() {
	tools="$(llvm_tool clang) $(module_tool nm) $(module_tool strip)"
	tools="$tools $(module_tool objcopy)"
	! enabled LD_IS_LLD || tools="$tools $(llvm_tool ld.lld)"
	for tool in $tools; do
		command -v "$tool" >/dev/null ||
			die "This kernel was built by clang, and there is no $tool." \
				"Install clang, lld and llvm, or name them as for the kernel's own" \
				"build: LLVM=-VERSION or LLVM=FOLDER/."
	done
}

check_gcc() {
	gcc=${CROSS_COMPILE}gcc
	machine=$("$gcc" -dumpmachine 2>/dev/null) ||
		die "There is no compiler $gcc." \
			"CROSS_COMPILE is its name without 'gcc', as in arm-linux-gnueabihf-."
	# shellcheck disable=SC2254 # it is a pattern
	case $machine in
	${wanted#* }) ;;
	*)
		die "The kernel is for $ARCH, but $gcc compiles for $machine." \
			"Set CROSS_COMPILE as for the kernel's own build."
		;;
	esac
	version=$(($(echo '__GNUC__ * 10000 + __GNUC_MINOR__ * 100 + __GNUC_PATCHLEVEL__' |
		"$gcc" -E -P -x c -)))
	[ "$version" -ge 50000 ] ||
		die "$gcc is older than gcc 5, and cannot read the kernel's headers as C11." \
			"Set CROSS_COMPILE to a newer one. It need not be the kernel's own."
	built_by=$(option GCC_VERSION)
	if [ -n "$(find "$KDIR/scripts/gcc-plugins/" -name '*.so' 2>/dev/null)" ] &&
		enabled GCC_PLUGINS && [ "${built_by:-$version}" != "$version" ]; then
		die "This kernel's compiler plugins (CONFIG_GCC_PLUGINS) load only into" \
			"the gcc that built it, whose CONFIG_GCC_VERSION is $built_by. That of" \
			"$gcc is $version. Set CROSS_COMPILE as for the kernel's own build."
	fi
}

# Sets ARCH.
check_kernel_compiler() {
	wanted=$(kernel_architecture)
	ARCH=${ARCH:-${wanted% *}}
	if enabled CC_IS_CLANG; then
		check_clang
	else
		check_gcc
	fi
	# Headers from a board often come with tools that run only there.
	status=0
	"$KDIR/scripts/mod/modpost" '-?' >/dev/null 2>&1 || status=$?
	if [ $status = 126 ] || [ $status = 127 ]; then
		die "$KDIR/scripts/mod/modpost does not run on this machine." \
			"Run 'make modules_prepare' there, with the kernel's ARCH and CROSS_COMPILE."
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
	"$(module_tool nm)" -u "$1" | awk '$1 == "U" { print $2 }' >"$work/imports"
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
