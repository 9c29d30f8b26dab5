// SPDX-License-Identifier: GPL-2.0

// A service with one stall whose cause is two goroutines away:
//
//	client --channel--> frontend --mutex--> compactor
//
// The compactor holds the lock while it computes for 80 ms and sleeps for 40 ms.
// The execution trace goes to standard output; with any argument, it has CPU samples.
package main

import (
	"io"
	"log"
	"os"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"
)

var (
	index sync.Mutex
	sink  int
)

//go:noinline
func rebuildIndex() {
	for end := time.Now().Add(80 * time.Millisecond); time.Now().Before(end); {
		for i := 0; i < 100000; i++ {
			sink += i * i
		}
	}
}

//go:noinline
func waitForReplica() {
	time.Sleep(40 * time.Millisecond)
}

func compactor(done chan<- bool) {
	time.Sleep(200 * time.Millisecond)
	index.Lock()
	rebuildIndex()
	waitForReplica()
	index.Unlock()
	time.Sleep(200 * time.Millisecond)
	done <- true
}

func frontend(requests <-chan bool, replies chan<- int) {
	for range requests {
		index.Lock()
		reply := sink
		index.Unlock()
		replies <- reply
	}
}

func clientWithALongName(requests chan<- bool, replies <-chan int) {
	for {
		time.Sleep(2 * time.Millisecond)
		requests <- true
		<-replies
	}
}

func main() {
	requests, replies, done := make(chan bool), make(chan int), make(chan bool)

	if len(os.Args) > 1 {
		if err := pprof.StartCPUProfile(io.Discard); err != nil {
			log.Fatal(err)
		}
	}
	if err := trace.Start(os.Stdout); err != nil {
		log.Fatal(err)
	}
	go frontend(requests, replies)
	go clientWithALongName(requests, replies)
	go compactor(done)
	<-done
	trace.Stop()
}
