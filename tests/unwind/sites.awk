# SPDX-License-Identifier: GPL-2.0-or-later
# Turns objdump -d into lines of "KIND ADDRESS SIZE THUMB", where KIND is f for
# a function's start, c for a call, p for PowerPC's read of the pc, and i for any
# other instruction. A call's size includes its delay slot, and THUMB is also 1
# for MIPS16.
BEGIN { FS = "\t" }

/file format/ { arm = /elf32.*arm/; mips = /mips/; powerpc = /powerpc/ }

# MIPS16's tables and literal pools have symbols of their own.
/^[0-9a-f]+ <[^.$].*>:$/ && !/<__(jump|jend|pool|pend)_/ {
	print "f", substr($0, 1, index($0, " ") - 1), 0, 0
}

# No pc is seen in a delay slot: an interrupt there reports the branch.
in_slot && NF >= 3 { in_slot = 0; next }
/^\t\.\.\.$/ { in_slot = 0 }

# gcc's tables leave out the epilogues of Thumb-1. With -v thumb1=1, so do we.
thumb1 && NF >= 3 {
	was_leaving = leaving
	if ($3 ~ /^(bx|b|bl|b\.n)$/ || $4 ~ /pc}/)
		leaving = 0
	else if ($3 == "pop" || ($3 ~ /^(add|mov)$/ && $4 ~ /^sp,/ && !in_prologue))
		leaving = 1
	if ($3 == "push" || $3 ~ /^b/)
		in_prologue = $3 == "push"
	if (was_leaving)
		next
}

NF >= 3 && $3 !~ /^\.|^nop/ {
	address = $1
	gsub(/[ :]/, "", address)
	bytes = $2
	thumb = (arm || mips) && index(bytes, " ") == 5
	in_slot = mips && (thumb ? $3 ~ /^j.*[^c]$/ : $3 ~ /^[bj]/ && $3 != "break")
	slot = in_slot * (thumb ? 2 : 4)
	gsub(/ /, "", bytes)
	if (arm)
		call = $3 ~ /^blx?(eq|ne|cs|cc|mi|pl|hi|ls|ge|lt|gt|le)?$/
	else if (powerpc)
		call = $3 ~ /^(bl|bctrl|blrl)( |$)/
	else if ($3 ~ /^jirl/)
		call = $4 ~ /^\$ra,/
	else
		call = $3 ~ /^(jal[rx]?|jalrc|bal|bl|blr|call)( |$)/
	print call ? "c" : $3 ~ /^bcl / ? "p" : "i", address, length(bytes) / 2 + call * slot, thumb
}
