package shim

import (
	"context"
	"maps"
	"net/http"
	"strconv"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A responder is the outlet for one HTTP request. It queues what is to be
// written for the handler's goroutine, so that a slow client doesn't hold up
// a server that others share.
type responder struct {
	id    []byte
	queue chan piece
	// present lasts while the handler is there to write.
	present context.Context
	leave   context.CancelFunc

	mu                           sync.Mutex
	withheld, streaming, replied bool
	// held is the start of a stream that is being withheld.
	held []piece
}

// A piece is a step in writing a response.
type piece struct {
	// status, if set, starts the response with header.
	status int
	header http.Header
	bytes  []byte
	// isAnswer marks the agent's answer, and last the end of the response.
	isAnswer, last, drop bool
}

func newResponder() *responder {
	r := &responder{queue: make(chan piece, 16)}
	r.present, r.leave = context.WithCancel(context.Background())
	return r
}

func (r *responder) put(p piece) bool {
	if r.present.Err() != nil {
		return false
	}
	select {
	case r.queue <- p:
		return true
	case <-r.present.Done():
		return false
	}
}

func (r *responder) withhold() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.withheld = true
}

func streamStart(status int, header http.Header) piece {
	if header == nil {
		header = http.Header{"Content-Type": {eventStream}, "Cache-Control": {"no-cache"}, "X-Accel-Buffering": {"no"}}
	}
	return piece{status: status, header: header}
}

func (r *responder) open(status int, header http.Header) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.streaming || r.replied || r.held != nil {
		return
	}
	r.held = []piece{streamStart(status, header)}
	if !r.withheld {
		r.beginStream()
	}
}

func (r *responder) beginStream() {
	if r.streaming {
		return
	}
	if r.held == nil {
		r.held = []piece{streamStart(http.StatusOK, nil)}
	}
	for _, p := range r.held {
		r.put(p)
	}
	r.streaming, r.held = true, nil
}

func (r *responder) aside(event wire.Event) bool {
	const maxHeld = 8
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.replied && !r.streaming {
		return false
	}
	// A message can't wait, since the server may need an answer to it. Nor can
	// keep-alives for long.
	if !r.streaming && !event.IsMessage() && r.held != nil && len(r.held) < maxHeld {
		r.held = append(r.held, piece{bytes: event.Bytes()})
		return true
	}
	r.beginStream()
	return r.put(piece{bytes: event.Bytes()})
}

func (r *responder) answer(reply call.Reply, carrier wire.Event) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replied = true
	switch {
	case reply.Ending == call.Dropped:
		r.put(piece{drop: true})
	case reply.Ending == call.Silent:
		r.held = nil // an event id would let the client fetch what it was not to see
		r.beginStream()
		r.put(piece{isAnswer: true, last: true})
	case r.streaming || r.held != nil && reply.Status < http.StatusMultipleChoices:
		r.beginStream()
		answer := piece{isAnswer: true}
		if reply.Status >= http.StatusMultipleChoices {
			reply = asMessage(r.id, reply)
		}
		if !isAccepted(reply) {
			answer.bytes = carrier.WithData(reply.Body).Bytes()
		}
		r.put(answer)
	default:
		r.put(plainResponse(reply))
	}
	return true // the handler's goroutine learns whether it was written
}

func plainResponse(reply call.Reply) piece {
	p := piece{status: reply.Status, header: maps.Clone(reply.Header), bytes: reply.Body, isAnswer: true, last: true}
	if p.status == 0 {
		p.status = http.StatusOK
	}
	if p.header == nil {
		p.header = http.Header{}
	}
	_, fromServer := p.header["Date"]
	untyped := p.header.Get("Content-Type") == "" && !fromServer && (len(p.bytes) > 0 || p.status == http.StatusOK)
	if untyped || isEventStream(p.status, p.header) {
		p.header.Set("Content-Type", "application/json")
	}
	if p.status != http.StatusNoContent && p.status != http.StatusNotModified {
		p.header.Set("Content-Length", strconv.Itoa(len(p.bytes)))
	}
	return p
}

func (r *responder) linger() (context.Context, context.CancelFunc) {
	return context.WithCancel(r.present)
}

func (r *responder) end() { r.put(piece{last: true}) }

// pump writes the response, and reports whether the agent stayed for its answer.
func (r *responder) pump(client context.Context, w http.ResponseWriter) (answered bool) {
	defer r.leave()
	for {
		var p piece
		select {
		case p = <-r.queue:
		case <-client.Done():
			return answered
		}
		if p.drop {
			panic(http.ErrAbortHandler) // net/http's way to break a connection
		}
		if p.status != 0 {
			w.Header()["Content-Type"] = nil // keeps net/http from guessing one
			maps.Copy(w.Header(), p.header)
			w.WriteHeader(p.status)
		}
		if len(p.bytes) > 0 {
			if _, err := w.Write(p.bytes); err != nil {
				return answered
			}
		}
		answered = answered || p.isAnswer
		if p.last {
			return answered
		}
		if len(r.queue) == 0 {
			_ = http.NewResponseController(w).Flush()
		}
	}
}
