package main

import "runtime"

// gcHeadroom makes the collector run less often until the function that it
// returns is called. A relay keeps so little alive that it would otherwise run
// every few hundred calls. The block is never touched, so it takes no memory
// itself, and unlike a higher GOGC it doesn't multiply what large messages take.
func gcHeadroom() (release func()) {
	block := make([]byte, 8<<20)
	return func() { runtime.KeepAlive(block) }
}
