package gateway

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// A Line serves a gateway on a listener that outlives it.
type Line struct {
	gateway *Gateway
	// aborted ends the requests that are still open once the gateway has closed. It is nil
	// for a switch's home line, which lasts as long as the listener.
	aborted context.Context
	abort   context.CancelFunc

	mu       sync.Mutex
	closed   bool
	requests sync.WaitGroup
}

// NewLine takes over a gateway, which Close then stops.
func NewLine(g *Gateway) *Line {
	l := &Line{gateway: g}
	l.aborted, l.abort = context.WithCancel(context.Background())
	return l
}

func (l *Line) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if l.aborted == nil {
		l.gateway.ServeHTTP(w, r)
		return
	}
	l.mu.Lock()
	closed := l.closed
	if !closed {
		l.requests.Add(1)
		defer l.requests.Done()
	}
	l.mu.Unlock()
	if closed {
		Refuse(w, http.StatusServiceUnavailable, "the trial has ended")
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(l.aborted, cancel)()
	l.gateway.ServeHTTP(w, r.WithContext(ctx))
}

func (l *Line) isClosed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.closed
}

// Close stops the gateway's servers, and waits until what was pending is answered and on record.
func (l *Line) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	defer l.abort()
	l.gateway.closeHandlers()
	answered := make(chan struct{})
	go func() {
		l.requests.Wait()
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(shutdownTimeout): // the agent has stopped reading
	}
}
