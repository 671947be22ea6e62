package proc

import (
	"context"
	"sync"
)

// InBackground runs work until ctx ends or stop is called. stop waits for it to return.
func InBackground(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	return func() {
		cancel()
		working.Wait()
	}
}
