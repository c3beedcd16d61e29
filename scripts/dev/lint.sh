# SPDX-License-Identifier: GPL-2.0-or-later
# ./dev lint and ./dev format. Everything runs from the top of the checkout.

# Warnings differ with the word size and the byte order.
LINT_TRIPLES=(arm-linux-gnueabihf mips-linux-gnu)
LINT_BOARDS=(arm arm64 riscv64 mips x86_64 debug)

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

# Prints what that build compiles with, for use from the top of the checkout.
lint_flags() {
	# shellcheck disable=SC2016 # make's variables, not the shell's
	build_variable "$1" '$(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS)' |
		sed "s|-I\.\./\.\.|-I.|g; s|\$| -Ibuild/$1|" | xargs printf '%s\n'
}

# A file may name more flags for the linters, in a line "// lint-flags: ...".
lint_user_file() {
	local file=$1 own hash triple flags status=0

	read -ra own < <(sed -En 's#^(//|/\*) lint-flags: ([^*]*).*#\2#p' "$file") || true
	mapfile -t flags <"$BUILD/lint/flags-host"
	[[ $file != *.cc ]] || flags=(-I. -std=c++17)
	[[ $file != tests/workloads/* ]] || flags=(-I. -D_GNU_SOURCE)
	hash=$(lint_input_hash "$file" gcc "${flags[@]}")
	lint_once "$hash" clang-tidy --quiet "$file" -- "${flags[@]}" -w \
		"${own[@]}" || status=1
	[[ $file != tests/* ]] || return "$status"
	lint_once "$hash" gcc -O2 -Werror "${flags[@]}" "${own[@]}" -S \
		-o /dev/null "$file" || status=1
	grep -Fqx "$file" "$BUILD/lint/board-sources" || return "$status"
	for triple in "${LINT_TRIPLES[@]}"; do
		mapfile -t flags <"$BUILD/lint/flags-board"
		lint_once "$hash" "$triple-gcc" -O2 -Werror "${flags[@]}" \
			"${own[@]}" -S -o /dev/null "$file" || status=1
	done
	return "$status"
}

lint_user_prepare() {
	local board=${LINT_TRIPLES[0]}

	build_configure_host
	board_load arm
	build_configure_board
	lint_flags host >"$BUILD/lint/flags-host"
	lint_flags "$board" >"$BUILD/lint/flags-board"
	# shellcheck disable=SC2016
	build_variable "$board" '$(SOURCES)' | tr ' ' '\n' \
		>"$BUILD/lint/board-sources"
	# shellcheck disable=SC2016
	build_make host --eval 'generated: $(BUILT_SOURCES)' config.h generated
}

lint_user() {
	local file sources

	sources=$(lint_pick '\.cc?$' | grep -Ev '^(kernel|tests/modules|tests/board/boot)/' || true)
	[[ $sources ]] || return 0
	need_packages build host "${LINT_TRIPLES[@]}"
	locked "$ROOT/$BUILD_LOCK" lint_user_prepare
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
		/^-(include|isystem)$/ { pending = $0 }
		/^-I$/ { pending = "-isystem" }
		/^-I./ {
			path = whole(substr($0, 3))
			print (index(path, kernel_cache) == 1 ? "-isystem" : "-I") path
		}
		/^-(D|std=|nostdinc|fshort-wchar|fms-extensions|funsigned-char)/')
	mkdir -p "$(module_tree lint)"
	exec 7<"$(module_tree lint)"
	hash=$(lint_input_hash "$1" "$BOARD_TRIPLE-gcc" "${flags[@]}")
	lint_once "$hash" clang-tidy --quiet "$1" -- --target="$BOARD_TRIPLE" \
		-O2 -w "${flags[@]}"
}

# Builds the driver with the kernel's extra warnings as errors, and sparse.
lint_driver_build() {
	local tree check=()

	tree=$(module_tree lint)
	# Debian 12's sparse cannot parse the newest kernel's headers.
	[[ $BOARD == debug ]] || check=(C=1 CHECK="$ROOT/scripts/dev/sparse")
	module_mirror "$tree" kernel lib
	module_make "$tree" kernel -k W=1 "${check[@]}" \
		KCFLAGS='-Werror -Wno-missing-include-dirs'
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
		command=$(module_tree lint)/${file%/*}/.$name.o.cmd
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
	for board in "${LINT_BOARDS[@]}"; do
		[[ $whole_tree || ${#pending[@]} != 0 ]] || break
		lint_kernel_on "$board"
	done
	((${#pending[@]} == 0)) ||
		say "no board compiles these, so clang-tidy left them: ${pending[*]}"
}

verb_lint() {
	local files whole_tree='' lint_failed c_files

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
