// SPDX-License-Identifier: GPL-2.0-or-later

// Spends its time in C, which cgo runs on a thread's system stack.
package main

/*
__attribute__((noipa)) static void c_spin(unsigned int turns)
{
	while (turns--)
		__asm__ volatile("nop\nnop\nnop\nnop\nnop\nnop\nnop\nnop");
}

__attribute__((noipa)) void c_outer(unsigned int turns)
{
	c_spin(turns);
	__asm__ volatile("");
}
*/
import "C"

//go:noinline
func callC() {
	C.c_outer(30000)
}

func main() {
	for round := 0; round < 2000; round++ {
		callC()
	}
}
