/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tiny program with the tables that release 1.RELEASE of Go would give it.
 * main.outer has 32 bytes on line 10 of /src/main.go, except that the second 8
 * are main.inner, inlined from line 20. main.other has the next 16.
 */
#if __SIZEOF_POINTER__ == 8
#define WORD .quad
#else
#define WORD .long
#endif
#define SLICE(start, length) WORD start, length, length

#if RELEASE < 18
#define INDEX WORD
#define START(label) WORD label
#else
#define INDEX .long
#define START(label) .long label - outer
#endif

	.text
	.globl _start
_start:	.fill 16 /* as a C linker's start-up code would */
outer:	.fill 32
other:	.fill 16
code_end:

	.section .data.rel.ro, "aw"
	.balign 8
types:	WORD 0
types_end:
data:	WORD 0
#if RELEASE < 20
calls:	.long -1, 0, 10, inner_name - names, 4
#else
calls:	.long 0, inner_name - names, 4, 19
#endif

	.balign 8
#if RELEASE < 18
header:	.long 0xfffffffa
#elif RELEASE < 20
header:	.long 0xfffffff0
#else
header:	.long 0xfffffff1
#endif
	.byte 0, 0, 1, __SIZEOF_POINTER__
	WORD 2, 1
#if RELEASE >= 26
	WORD 0
#elif RELEASE >= 18
	WORD outer
#endif
	WORD names - header, units - header, files - header
	WORD values - header, index - header

names:	.asciz "main.outer"
inner_name:
	.asciz "main.inner"
other_name:
	.asciz "main.other"
	.balign 4
units:	.long 0
files:	.asciz "/src/main.go"

	/* Each pair is twice a rise, or twice a fall less one; and a length. */
values:	.byte 0
zero:	.byte 2, 32, 0
lines:	.byte 22, 8, 20, 8, 19, 16, 0
inlined:
	.byte 0, 8, 2, 8, 1, 16, 0

.macro record name, nr_series, nr_data
	.long \name - names, 0, 0
	.long zero - values, zero - values, lines - values, \nr_series, 0
#if RELEASE >= 20
	.long 9
#endif
	.byte 0, 0, 0, \nr_data
.endm

	.balign 8
index:	START(outer)
	INDEX outer_record - index
	START(other)
	INDEX other_record - index
	START(code_end)
	.balign 8
outer_record:
	START(outer)
	record names, 3, 4
	.long 0, 0, inlined - values
#if RELEASE < 18
	.balign __SIZEOF_POINTER__
	WORD 0, 0, 0, calls
#else
	.long -1, -1, -1, calls - data
#endif
	.balign 8
other_record:
	START(other)
	record other_name, 0, 0
table_end:

	.section .go.buildinfo, "aw"
	.ascii "\377 Go buildinf:"

	.data
	.balign 8
	WORD header
	SLICE(names, units - names)
	SLICE(units, files - units)
	SLICE(files, values - files)
	SLICE(values, index - values)
	SLICE(index, table_end - index)
	SLICE(index, 3)
	WORD 0, outer, code_end, outer, code_end
	.fill 11, __SIZEOF_POINTER__
#if RELEASE >= 20
	WORD 0, 0
#endif
#if RELEASE >= 27
	WORD types, 1, types_end, 0, 0, types, data
#else
	WORD types, types_end, types, data
#endif
