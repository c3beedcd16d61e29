# SPDX-License-Identifier: GPL-2.0-or-later
# Turns objdump -d into lines of "KIND ADDRESS SIZE THUMB", where KIND is f for
# a function's start, c for a call and i for any other instruction.
BEGIN { FS = "\t" }

/file format/ { arm = /elf32.*arm/; mips = /mips/ }

/^[0-9a-f]+ <[^.$].*>:$/ { print "f", substr($0, 1, index($0, " ") - 1), 0, 0 }

# No pc is seen in a delay slot: an interrupt there reports the branch.
in_slot && NF >= 3 { in_slot = 0; next }
/^\t\.\.\.$/ { in_slot = 0 }

NF >= 3 && $3 !~ /^\.|^nop/ {
	in_slot = mips && $3 ~ /^[bj]/ && $3 != "break"
	address = $1
	gsub(/[ :]/, "", address)
	bytes = $2
	thumb = arm && index(bytes, " ") == 5
	gsub(/ /, "", bytes)
	if (arm)
		call = $3 ~ /^blx?(eq|ne|cs|cc|mi|pl|hi|ls|ge|lt|gt|le)?$/
	else
		call = $3 ~ /^(jal|jalr|bal|bl|blr|call)( |$)/
	print call ? "c" : "i", address, length(bytes) / 2, thumb
}
