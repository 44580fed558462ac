// Truth: nearly all CPU is in main.main > main.(*mixer).outer > main.middle > main.leaf, the last
// two inlined. The argument is the number of rounds, each of 100,000 multiplications.
package main

import (
	"os"
	"strconv"
)

type mixer struct{ x uint64 }

func leaf(x uint64) uint64 {
	for i := 0; i < 100000; i++ {
		x = x*2862933555777941757 + 3
	}
	return x
}

func middle(x uint64) uint64 { return leaf(x^5) + 9 }

//go:noinline
func (m *mixer) outer() { m.x = middle(m.x) }

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	var m mixer
	for i := 0; i < rounds; i++ {
		m.outer()
	}
}
