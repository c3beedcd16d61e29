# SPDX-License-Identifier: GPL-2.0-or-later
# ./dev board: boots a board under QEMU and runs a script on it. The other half
# is tests/board/boards/root/init.

board_usage() {
	cat <<-END
		usage: ./dev board BOARD [OPTION...] [SCRIPT]

		Boots BOARD with tickprof installed, runs SCRIPT in BusyBox sh as root,
		prints its output and exits with its status. A kernel warning, an oops, a
		hang or the loss of one of the board's checks gives 125. Without SCRIPT,
		a shell.

		Boards: $(board_names)

		  --add DIR            lay DIR over the board's root (repeatable)
		  --out DIR            receive the board's /out, and sysroot/
		  --cpus N             number of CPUs (1)
		  --no-icount          real time, not one nanosecond an instruction
		  --bare               leave tickprof out
		  --package NAME       add a Debian package and all it depends on
		  --module NAME        add tests/modules/NAME.c, for modprobe
		  --append TEXT        add to the kernel's command line
		  --kernel IMAGE       boot this image instead
		  --vmlinux FILE       and put this in sysroot/
		  --disk IMAGE         attach a raw disk image, as /dev/vda
		  --forward HOST:PORT  forward port HOST of 127.0.0.1 to the board's PORT
		  --memory MB          size of the board's memory
		  --machine NAME       emulate another machine that the kernel supports
		  --qemu ARG           pass one argument to QEMU (repeatable)
		  --console FILE       keep the kernel's console output
		  --pidfile FILE       write QEMU's process id there
		  --timeout SECONDS    when to call it a hang (300)

		Example: ./dev board arm --out /tmp/out script.sh
	END
}

# Sets the caller's variables from one option that has a value.
board_option() {
	case $1 in
	--cpus | --timeout | --memory)
		[[ $2 =~ ^[1-9][0-9]*$ ]] || die "$1 takes a number, not '$2'"
		;;&
	--add)
		[[ -d $2 ]] || die "--add $2: no such folder"
		overlays+=("$2")
		;;
	--kernel | --vmlinux | --disk)
		[[ -f $2 ]] || die "$1 $2: no such file"
		;;&
	--disk | --forward)
		[[ $BOARD_VIRTIO ]] || die "$1 needs virtio, which $BOARD lacks; use arm"
		;;&
	--forward)
		[[ $2 =~ ^[0-9]+:[0-9]+$ ]] || die "--forward takes HOST:PORT, not '$2'"
		forwards+=",hostfwd=tcp:127.0.0.1:${2%:*}-:${2#*:}"
		;;
	--out) out=$2 ;;
	--cpus) cpus=$2 ;;
	--package) packages+=("$2") ;;
	--module) modules+=("$2") ;;
	--append) BOARD_CMDLINE+=" $2" ;;
	--kernel) image=$2 ;;
	--vmlinux) vmlinux=$2 ;;
	--disk)
		extra+=(-drive "if=none,id=disk,format=raw,file=${2//,/,,}"
			-device "virtio-blk-$BOARD_VIRTIO,drive=disk")
		;;
	--memory) BOARD_MEMORY=$2 ;;
	--machine) BOARD_QEMU=("${BOARD_QEMU[0]}" -M "$2") ;;
	--qemu) extra+=("$2") ;;
	--console) console_copy=$2 ;;
	--pidfile) extra+=(-pidfile "$2") ;;
	--timeout) limit=$2 ;;
	*) die "there is no option $1; see ./dev board --help" ;;
	esac
}

board_parse() {
	while (($#)); do
		case $1 in
		--no-icount) icount= ;;
		--bare) BOARD_BARE=yes ;;
		--*=*) board_option "${1%%=*}" "${1#*=}" ;;
		-?*)
			(($# > 1)) || die "$1 lacks a value; see ./dev board --help"
			board_option "$1" "$2"
			shift
			;;
		*)
			[[ -z $script ]] || die "one script only, not '$script' and '$1'"
			[[ -r $1 && ! -d $1 ]] || die "cannot read the script $1"
			script=$1
			;;
		esac
		shift
	done
	((cpus <= BOARD_MAX_CPUS)) ||
		die "--cpus $cpus: $BOARD has at most $BOARD_MAX_CPUS"
	[[ $script || -t 0 ]] || script=/dev/stdin
}

board_create_initramfs() {
	local root=$run/root layer

	mkdir "$root"
	rootfs_create "$root" "${modules[@]}"
	if ((${#packages[@]})); then
		layer=$(rootfs_packages "${packages[@]}")
		lay "$layer" "$root"
	fi
	for layer in "${overlays[@]}"; do
		lay "$layer" "$root"
	done
	chmod 755 "$root"
	[[ -z $script ]] || cat "$script" >"$root/script"
	(cd "$root" && find . -print0 |
		cpio --quiet -0 -o -H newc -R 0:0 -C 65536) >"$run/initramfs"
}

# Adds to qemu the ways out for the script's output and for /out. Without virtio
# they are the second UART, and the third or an SD card.
board_add_ports() {
	local bus=virtio-serial-$BOARD_VIRTIO,max_ports=3

	qemu+=(-chardev "file,id=output,path=$at/output")
	if [[ $BOARD_THIRD_UART ]]; then
		qemu+=(-chardev "file,id=results,path=$at/results"
			-serial chardev:output -serial chardev:results)
		cmdline+=' BOARD_OUTPUT=/dev/ttyS1 BOARD_RESULTS=/dev/ttyS2'
		return
	fi
	if [[ -z $BOARD_VIRTIO ]]; then
		truncate -s "${BOARD_MEMORY}M" "$run/results"
		qemu+=(-serial chardev:output
			-drive "if=sd,format=raw,cache=unsafe,file=$at/results")
		cmdline+=' BOARD_OUTPUT=/dev/ttyS1 BOARD_RESULTS=/dev/mmcblk0'
		return
	fi
	# Without ioeventfd, QEMU finishes each write to a port before the board goes
	# on, so ending QEMU loses no output.
	[[ $BOARD_VIRTIO != pci ]] || bus+=,ioeventfd=off
	qemu+=(-device "$bus" -device 'virtserialport,nr=1,chardev=output'
		-chardev "file,id=results,path=$at/results"
		-device 'virtserialport,nr=2,chardev=results')
}

# Sets qemu, the command. It runs in the caller's folder, for relative paths.
board_command() {
	local at=${run//,/,,}
	local cmdline="console=$BOARD_CONSOLE loglevel=5 oops=panic"

	# The kernel hands this word to init as a variable.
	[[ -z $BOARD_CHECKS ]] || cmdline+=" BOARD_CHECKS=$BOARD_CHECKS"
	qemu=("${BOARD_QEMU[@]}" -nodefaults -display none -no-reboot
		-accel tcg -smp "$cpus" -m "$BOARD_MEMORY"
		-kernel "${image:-$KERNEL_DIR/$KERNEL_IMAGE}"
		-initrd "$run/initramfs" -serial chardev:console)
	[[ -z $KERNEL_DTB ]] || qemu+=(-dtb "$KERNEL_DIR/$KERNEL_DTB")
	board_add_ports
	qemu+=(-append "$cmdline$BOARD_CMDLINE" "${extra[@]}")
	if [[ $script ]]; then
		qemu+=(-chardev "file,id=console,path=$at/console")
	else
		qemu+=(-chardev "stdio,id=console,signal=off,logfile=$at/console")
	fi
	if [[ $icount ]]; then
		# At a prompt, idle time must pass at the speed of the clock.
		[[ $script ]] && icount=off || icount=on
		qemu+=(-rtc clock=vm -icount "shift=$BOARD_ICOUNT,sleep=$icount")
	fi
	if [[ $forwards ]]; then
		qemu+=(-netdev "user,id=net,restrict=on$forwards"
			-device "virtio-net-$BOARD_VIRTIO,netdev=net")
	fi
}

# A board that has finished or panicked may never power off by itself.
board_stop_at_end() {
	if grep -aq -e '^board: exit' -e 'end Kernel panic' \
		< <(tail -n +1 -s 0.1 -f --pid="$1" "$run/console"); then
		# SIGALRM tells timeout(1) that the time is up, so it kills QEMU.
		kill -ALRM "$1" 2>/dev/null || true
	fi
}

board_boot() {
	touch "$run"/{console,output,results}
	[[ $script ]] || limit=0
	if [[ $script ]]; then
		timeout --foreground -s KILL "$limit" "${qemu[@]}" &
	else
		timeout --foreground -s KILL 0 "${qemu[@]}" </dev/tty &
	fi
	running=$!
	board_stop_at_end "$running" &
	tail -c +1 -s 0.1 -f --pid="$running" "$run/output" &
	wait "$running" || true
	running=
	wait
}

board_deliver() {
	mkdir -p "$out"
	[[ ! -s $run/results ]] ||
		tar -x -m -f "$run/results" -C "$out" --no-same-owner ||
		say "the board's /out arrived damaged"
	rm -f "$run/root/script"
	: "${vmlinux:=$KERNEL_DIR/vmlinux}"
	# Most of Debian's images come without one.
	[[ ! -f $vmlinux ]] || cp "$vmlinux" "$run/root/vmlinux"
	rm -rf "$out/sysroot"
	mv "$run/root" "$out/sysroot"
}

# Exits with the script's status, or with 125 if the kernel reported trouble.
board_verdict() {
	local log=$run/console.txt status

	tr -d '\r' <"$run/console" >"$log"
	[[ -z $console_copy ]] || cp "$log" "$console_copy"
	"$ROOT/scripts/dev/check-console" "$log" >&2 ||
		die "the $BOARD board's kernel reported the trouble above"
	status=$(sed -n 's/^board: exit \([0-9]*\).*/\1/p' "$log")
	[[ -z $status ]] || exit "$status"
	tail -n 40 "$log" >&2
	((limit == 0 || SECONDS < limit)) ||
		die "the $BOARD board hung: no end after $limit s (see --timeout)"
	die "the $BOARD board stopped before its script ended"
}

board_clean_up() {
	[[ -z $running ]] || kill -ALRM "$running" 2>/dev/null || true
	chmod -R u+w "$run"
	rm -rf "$run"
}

verb_board() {
	local script='' out='' image='' vmlinux='' console_copy='' forwards=''
	local cpus=1 icount=yes limit=300
	local overlays=() packages=() modules=() extra=() qemu

	DIE_STATUS=125
	if [[ " $* " == *' --help '* ]]; then
		board_usage
		return
	fi
	need_debian './dev board'
	(($#)) || die "name a board: $(board_names)"
	board_load "$1"
	((${#BOARD_QEMU[@]})) || die "$BOARD is only compiled for, never booted"
	board_parse "${@:2}"
	need_packages build kernel board "$BOARD_TRIPLE" "${BOARD_QEMU[0]}"
	kernel_need

	mkdir -p "$BUILD/run" ${out:+"$out"}
	run=$(mktemp -d "$BUILD/run/$BOARD.XXXXXX")
	running=
	trap board_clean_up EXIT
	board_create_initramfs
	board_command
	SECONDS=0
	board_boot
	[[ -z $out ]] || board_deliver
	board_verdict
}
