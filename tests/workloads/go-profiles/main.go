// SPDX-License-Identifier: GPL-2.0

// Writes the profiles of Go's runtime to cpu.pprof, heap.pprof, block.pprof and goroutine.pprof.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"
)

var kept [][]byte
var sink uint64

func mix(x uint64) uint64 { return x*6364136223846793005 + x>>7 + 1 }

//go:noinline
func spin() {
	for usage := (syscall.Rusage{}); usage.Utime.Nano() < 2e8; syscall.Getrusage(0, &usage) {
		for i := 0; i < 1e6; i++ {
			sink = mix(sink)
		}
	}
}

//go:noinline
func allocate() {
	for i := 0; i < 200; i++ {
		kept = append(kept, make([]byte, 1<<16))
	}
}

func create(name string) *os.File {
	file, err := os.Create(name + ".pprof")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.SetBlockProfileRate(1)
	pprof.StartCPUProfile(create("cpu"))
	spin()
	pprof.StopCPUProfile()
	allocate()
	<-time.After(20 * time.Millisecond)
	runtime.GC()
	for _, name := range []string{"heap", "block", "goroutine"} {
		pprof.Lookup(name).WriteTo(create(name), 0)
	}
}
