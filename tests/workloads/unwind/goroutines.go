// SPDX-License-Identifier: GPL-2.0-or-later

// Known chains of calls in Go: in the main goroutine, in another, and from a
// goroutine into the runtime's system stack. It imports little, to build quickly.
package main

import "runtime"

var (
	sum  uint32
	kept [64][]*uint32
)

//go:noinline
func spin(turns int) {
	for i := 0; i < turns; i++ {
		sum += uint32(i)
	}
}

//go:noinline
func middle(turns int) {
	// Short calls put many samples in prologues and epilogues.
	for i := 0; i < turns; i += 8 {
		inner(8)
	}
}

//go:noinline
func inner(turns int) {
	spin(turns)
}

//go:noinline
func largeFrame(turns int) {
	var room [5000]byte

	room[sum%5000]++
	spin(turns)
	sum += uint32(room[turns%5000])
}

//go:noinline
func worker(turns int, done chan<- bool) {
	largeFrame(turns)
	done <- true
}

// The runtime finds the memory for so large an object on its system stack.
//
//go:noinline
func allocate(round int) {
	kept[round%len(kept)] = make([]*uint32, 9000)
}

// The runtime gathers these on its system stack.
//
//go:noinline
func takeStatistics() {
	var statistics runtime.MemStats

	runtime.ReadMemStats(&statistics)
}

func main() {
	done := make(chan bool)

	for round := 0; round < 1600; round++ {
		middle(20000)
		go worker(20000, done)
		<-done
		allocate(round)
		takeStatistics()
	}
}
