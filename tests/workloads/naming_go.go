// SPDX-License-Identifier: GPL-2.0-or-later
// Two levels of inlining, a method, a closure and a generic function. It imports
// nothing, so that it builds quickly. Tests find lines by their tags.
package main

var sink uint32

type counter struct{ total uint32 }

func scramble(value uint32) {
	sink = value*value ^ 31 /* tag: scramble */
}

func mix(value uint32) {
	scramble(value + sink) /* tag: mix */
}

//go:noinline
func hot(rounds uint32) {
	for ; rounds > 0; rounds-- {
		mix(rounds) /* tag: hot */
	}
}

//go:noinline
func (c *counter) add(step func() uint32) {
	c.total += step()
}

//go:noinline
func larger[T int | uint32](a, b T) T {
	if a > b {
		return a
	}
	return b
}

func main() {
	var c counter

	hot(1000)
	c.add(func() uint32 { return larger(sink, 7) })
}
