# SPDX-License-Identifier: GPL-2.0-or-later
# ./dev lint and ./dev format. Everything runs from the top of the checkout.

# Warnings differ with the word size and the byte order.
LINT_USER_BOARDS=(arm mips)
LINT_KERNEL_BOARDS=(arm arm64-debian riscv64-debian mips x86_64 checked)
[[ ${TIER:-} != long ]] || LINT_KERNEL_BOARDS+=(arm64 riscv64 debug)

# lint_files [PATH...]: the files there, or all the project's.
lint_files() {
	local path

	for path in "${@:-$ROOT}"; do
		[[ -e $path ]] || die "$path: no such file"
		path=$(realpath --relative-to="$ROOT" "$path")
		if [[ -e $ROOT/.git ]]; then
			git -C "$ROOT" ls-files -co --exclude-standard -- "$path"
		else
			(cd "$ROOT" && find "$path" \( -name build -o -name build-aux \
				-o -name configure \) -prune -o -type f -print)
		fi
	done | sed 's|^\./||' | sort -u | while read -r path; do
		[[ ! -f $ROOT/$path ]] || echo "$path"
	done
}

# Those of the files to lint that match a regex.
lint_pick() {
	grep -E "$@" <<<"$files" || true
}

# lint_spawn COMMAND...: in the background, with its output in one piece.
lint_spawn() {
	while (($(jobs -rp | wc -l) >= JOBS)); do
		wait -n || true
	done
	{
		if ! output=$("$@" 2>&1); then
			grep -Ev '^[0-9]+ warnings? generated' <<<"$output" || true
			touch "$lint_failed"
		fi
	} &
}

# lint_once INPUT_HASH COMMAND...: unless it has passed on that input before.
lint_once() {
	local mark

	mark=$CACHE/lint/$1-$(digest <<<"${*//"$ROOT"/}")
	[[ ! -e $mark ]] || return 0
	"${@:2}" && mkdir -p "${mark%/*}" && touch "$mark"
}

# lint_input_hash FILE COMPILER FLAG...: covers FILE and our headers in it.
lint_input_hash() {
	{
		cat .clang-tidy ./*/.clang-tidy
		"${@:2}" -MM -MG "$1" 2>/dev/null | tr -s '\\ ' '\n' |
			grep -v -e ':$' -e '^$' | xargs cat 2>/dev/null
	} | digest
}

lint_shell() {
	local file

	for file in $(lint_pick -v '\.(c|cc|h|md|config|tprof)$'); do
		if head -n 5 "$file" | grep -aEq '^#!.*[/ ](ba)?sh\b|^# shellcheck shell='; then
			lint_spawn shellcheck -x -f gcc "$file"
		elif [[ $file =~ \.(sh|bash|test|bench|board)$ ]]; then
			lint_spawn shellcheck -x -f gcc -s bash "$file"
		fi
	done
}

# The scripts of one folder share a page, so they are checked together.
lint_javascript() {
	local folder

	for folder in $(lint_pick '\.js$' | sed '/^tests\//d; s|/[^/]*$||' | sort -u); do
		need_packages javascript
		lint_spawn lint_once "$(cat "$folder"/*.js | digest)" tsc --allowJs \
			--checkJs --noEmit --strict --skipLibCheck --target es2020 \
			--lib es2020,dom,dom.iterable --typeRoots none "$folder"/*.js
	done
}

# Prints what the host's build compiles with, for use from the top of the checkout.
lint_user_flags() {
	# shellcheck disable=SC2016 # make's variables, not the shell's
	build_variable host '$(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS)' |
		sed 's|-I\.\./\.\.|-I.|g; s|$| -Ibuild/host|' | xargs printf '%s\n'
}

# A file may name more flags for clang-tidy, in a line "// lint-flags: ...".
lint_user_file() {
	local file=$1 own hash flags

	read -ra own < <(sed -En 's#^(//|/\*) lint-flags: ([^*]*).*#\2#p' "$file") || true
	mapfile -t flags <"$BUILD/lint/flags"
	[[ $file != *.cc ]] || flags=(-I. -std=c++17)
	[[ $file != tests/workloads/* ]] || flags=(-I. -D_GNU_SOURCE)
	hash=$(lint_input_hash "$file" gcc "${flags[@]}")
	lint_once "$hash" clang-tidy --quiet "$file" -- "${flags[@]}" -w "${own[@]}"
}

# gcc's warnings are errors in the ordinary builds, which the tests share.
lint_user_builds() {
	local board

	build_host
	for board in "${LINT_USER_BOARDS[@]}"; do
		board_load "$board"
		need_packages "$BOARD_TRIPLE"
		locked "$ROOT/$BUILD_LOCK" build_board_side
	done
}

lint_user() {
	local file sources

	sources=$(lint_pick '\.cc?$' | grep -Ev '^(kernel|tests/modules|tests/board/boot)/' || true)
	[[ $sources ]] || return 0
	lint_user_builds
	locked "$ROOT/$BUILD_LOCK" lint_user_flags >"$BUILD/lint/flags"
	for file in $sources; do
		lint_spawn lint_user_file "$file"
	done
}

# lint_kernel_file FILE COMMAND_FILE: clang-tidy, with the flags Kbuild used.
lint_kernel_file() {
	local flags hash

	mapfile -t flags < <(sed -n '1s/^[^=]*:= *//; 1s/ -c -o .*//p' "$2" |
		xargs printf '%s\n' | awk -v kernel="$KERNEL_DIR/" -v kernel_cache="$CACHE/" '
		function whole(path) { return path ~ /^\// ? path : kernel path }
		pending { print pending; print whole($0); pending = ""; next }
		/^-(include|isystem|iquote)$/ { pending = $0 }
		/^-I$/ { pending = "-isystem" }
		/^-I.*\/compat\/include$/ { print "-idirafter" whole(substr($0, 3)); next }
		/^-I./ {
			path = whole(substr($0, 3))
			print (index(path, kernel_cache) == 1 ? "-isystem" : "-I") path
		}
		/^-(D|std=|nostdinc|fshort-wchar|fms-extensions|funsigned-char)/')
	exec 7<"$(module_tree)"
	hash=$(lint_input_hash "$1" "$BOARD_TRIPLE-gcc" "${flags[@]}")
	lint_once "$hash" clang-tidy --quiet "$1" -- --target="$BOARD_TRIPLE" \
		-O2 -w "${flags[@]}"
}

# The ordinary build of the driver, where warnings are errors, and then sparse.
lint_driver_build() {
	module_driver >/dev/null || return
	# Debian 12's sparse cannot parse the newest kernel's headers.
	[[ $KERNEL_PACKAGE == newest ]] ||
		module_make_driver -k C=2 CHECK="$ROOT/scripts/dev/sparse"
}

# lint_kernel_on BOARD: takes what that board compiles off the caller's list.
lint_kernel_on() {
	local file command left=() name

	board_load "$1"
	need_packages kernel "$BOARD_TRIPLE"
	kernel_need
	if [[ ${pending[*]} == *kernel/* || $whole_tree ]]; then
		locked "$ROOT/$BUILD_LOCK" lint_driver_build || touch "$lint_failed"
	fi
	for file in "${pending[@]}"; do
		name=$(basename "$file" .c)
		command=$(module_tree)/${file%/*}/.$name.o.cmd
		if [[ $file == tests/* ]]; then
			command=$(locked "$ROOT/$BUILD_LOCK" module_test "$name" \
				2>/dev/null) || true
			command=${command%/*}/.$name.o.cmd
		fi
		if [[ -f $command ]]; then
			lint_spawn lint_kernel_file "$file" "$command"
		else
			left+=("$file")
		fi
	done
	pending=("${left[@]}")
}

lint_kernel() {
	local board pending

	mapfile -t pending < <(lint_pick '^(kernel|tests/modules)/.*\.c$')
	((${#pending[@]})) || return 0
	for board in "${LINT_KERNEL_BOARDS[@]}"; do
		[[ $whole_tree || ${#pending[@]} != 0 ]] || break
		lint_kernel_on "$board"
	done
	((${#pending[@]} == 0)) ||
		say "no board compiles these, so clang-tidy left them: ${pending[*]}"
}

# Only the whole tree can show a cycle, so this takes no files.
lint_layout() {
	local sources

	mapfile -t sources < <(lint_files | grep '\.[ch]$')
	(cd "$ROOT" && scripts/dev/check-layout "${sources[@]}")
}

verb_lint() {
	local files whole_tree='' lint_failed c_files

	if [[ ${1:-} == --layout ]]; then
		(($# == 1)) || DIE_STATUS=2 die "usage: ./dev lint --layout"
		lint_layout || die "the tree breaks the rules of its layout above"
		return
	fi
	need_debian './dev lint'
	(($#)) || whole_tree=yes
	files=$(lint_files "$@")
	cd "$ROOT" || exit
	need_packages lint
	use_ccache
	mkdir -p "$BUILD/lint"
	lint_failed=$BUILD/lint/failed.$$
	rm -f "$lint_failed"
	mapfile -t c_files < <(lint_pick '\.(c|cc|h)$')
	((${#c_files[@]} == 0)) ||
		lint_spawn clang-format --dry-run -Werror "${c_files[@]}"
	lint_shell
	lint_javascript
	lint_user
	lint_kernel
	[[ -z $whole_tree ]] || lint_layout || touch "$lint_failed"
	wait
	! rm "$lint_failed" 2>/dev/null || die "the linters found the faults above"
}

verb_format() {
	local files

	files=$(lint_files "$@")
	cd "$ROOT" || exit
	need_packages clang-format
	lint_pick '\.(c|cc|h)$' | xargs -r clang-format -i
}
