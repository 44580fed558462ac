// Truth: goroutines that mostly allocate, and so often switch to the runtime's own stack.
package main

import (
	"strconv"
	"sync"
	"syscall"
)

//go:noinline
func fill(done *sync.WaitGroup) {
	lists := map[string][]int{}
	for i := 0; i < 20000; i++ {
		key := strconv.Itoa(i % 999)
		lists[key] = append(lists[key], i)
	}
	done.Done()
}

func main() {
	for usage := (syscall.Rusage{}); usage.Utime.Sec < 1; syscall.Getrusage(0, &usage) {
		var done sync.WaitGroup
		done.Add(4)
		for i := 0; i < 4; i++ {
			go fill(&done)
		}
		done.Wait()
	}
}
