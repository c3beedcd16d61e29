// SPDX-License-Identifier: GPL-2.0-or-later

// One call through much of Go's library, with its assembly and the allocator's
// work on the system stack. A shadow stack can follow it, as it stays on one
// thread and its stack never moves.
package main

import (
	"crypto/sha256"
	"math/big"
	"runtime/debug"
	"sort"
	"strconv"
	"strings"
	_ "unsafe"
)

var kept interface{}

//go:linkname pin runtime.procPin
func pin() int

//go:noinline
func growStack(index int) byte {
	var room [100000]byte

	room[index]++
	return room[2*index]
}

//go:noinline
func checked() {
	counts := map[string]int{}
	words := []string{}

	defer func() { kept = words }()
	for i := 0; i < 10; i++ {
		word := strconv.FormatFloat(float64(7919/(i+1))/7, 'g', -1, 64)
		words = append(words, word)
		counts[word]++
	}
	sort.Slice(words, func(a, b int) bool { return words[a] < words[b] })
	digest := sha256.Sum256([]byte(strings.Join(words, " ")))
	number := new(big.Int).SetBytes(digest[:])
	kept = number.Mul(number, number).String()
	kept = make([]*int, 9000)
}

func main() {
	debug.SetGCPercent(-1)
	growStack(1)
	pin()
	checked()
}
