package shim

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strconv"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
)

// A responder is the outlet for one HTTP request. It queues what is to be
// written for the handler's goroutine, so that a slow client doesn't hold up
// a server that others share.
type responder struct {
	id    []byte
	queue chan chunk
	// writing ends when the handler has returned, and nothing more can be written.
	writing context.Context
	leave   context.CancelFunc

	mu                           sync.Mutex
	withheld, streaming, replied bool
	// held is the start of a stream that is being withheld.
	held []chunk
}

// A chunk is a step in writing a response.
type chunk struct {
	// status, if set, starts the response with header.
	status int
	header http.Header
	bytes  []byte
	// isAnswer marks the agent's answer, and last the end of the response.
	isAnswer, last, drop bool
}

func newResponder() *responder {
	r := &responder{queue: make(chan chunk, 16)}
	r.writing, r.leave = context.WithCancel(context.Background())
	return r
}

func (r *responder) put(p chunk) bool {
	if r.writing.Err() != nil {
		return false
	}
	select {
	case r.queue <- p:
		return true
	case <-r.writing.Done():
		return false
	}
}

func (r *responder) HoldHeaders() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.withheld = true
}

func streamStart(status int, header http.Header) chunk {
	if header == nil {
		header = http.Header{"Content-Type": {wire.EventStream}, "Cache-Control": {"no-cache"}, "X-Accel-Buffering": {"no"}}
	}
	return chunk{status: status, header: header}
}

func (r *responder) OpenStream(status int, header http.Header) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.streaming || r.replied || r.held != nil {
		return
	}
	r.held = []chunk{streamStart(status, header)}
	if !r.withheld {
		r.beginStream()
	}
}

func (r *responder) beginStream() {
	if r.streaming {
		return
	}
	if r.held == nil {
		r.held = []chunk{streamStart(http.StatusOK, nil)}
	}
	for _, p := range r.held {
		r.put(p)
	}
	r.streaming, r.held = true, nil
}

func (r *responder) Forward(event wire.Event) bool {
	const maxHeld = 8
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.replied && !r.streaming {
		return false
	}
	// Keep-alives are held back with the headers, up to maxHeld. A message is never
	// held back, because the server may be waiting for an answer to it.
	if !r.streaming && !event.IsMessage() && r.held != nil && len(r.held) < maxHeld {
		r.held = append(r.held, chunk{bytes: event.Bytes()})
		return true
	}
	r.beginStream()
	return r.put(chunk{bytes: event.Bytes()})
}

func (r *responder) Answer(reply call.Reply, replyEvent wire.Event) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replied = true
	switch {
	case reply.Ending == call.Dropped:
		r.put(chunk{drop: true})
	case reply.Ending == call.Silent:
		r.held = nil // with an event id the client could resume the stream and get the reply
		r.beginStream()
		r.put(chunk{isAnswer: true, last: true})
	case r.streaming || r.held != nil && reply.Status < http.StatusMultipleChoices:
		r.beginStream()
		answer := chunk{isAnswer: true}
		if reply.Status >= http.StatusMultipleChoices {
			reply = exchange.AsMessage(r.id, reply)
		}
		if !exchange.IsAccepted(reply) {
			answer.bytes = replyEvent.WithData(reply.Body).Bytes()
		}
		r.put(answer)
	default:
		r.put(plainResponse(reply))
	}
	return true // the handler's goroutine learns whether it was written
}

func plainResponse(reply call.Reply) chunk {
	p := chunk{status: reply.Status, header: maps.Clone(reply.Header), bytes: reply.Body, isAnswer: true, last: true}
	if p.status == 0 {
		p.status = http.StatusOK
	}
	if p.header == nil {
		p.header = http.Header{}
	}
	_, fromServer := p.header["Date"]
	untyped := p.header.Get("Content-Type") == "" && !fromServer && (len(p.bytes) > 0 || p.status == http.StatusOK)
	if untyped || upstream.BeginsStream(p.status, p.header) {
		p.header.Set("Content-Type", "application/json")
	}
	if p.status != http.StatusNoContent && p.status != http.StatusNotModified {
		p.header.Set("Content-Length", strconv.Itoa(len(p.bytes)))
	}
	return p
}

func (r *responder) TrailingContext() (context.Context, context.CancelFunc) {
	return context.WithCancel(r.writing)
}

func (r *responder) End() { r.put(chunk{last: true}) }

// writeTo writes the response, and reports whether the answer was written before
// the agent left. It calls delivered as soon as that has happened.
func (r *responder) writeTo(client context.Context, w http.ResponseWriter, delivered func()) (answered bool) {
	defer r.leave()
	for {
		var p chunk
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
		if p.isAnswer || !p.last && len(r.queue) == 0 {
			// A short answer only meets a closed connection here.
			if err := http.NewResponseController(w).Flush(); err != nil && !errors.Is(err, http.ErrNotSupported) {
				return answered
			}
		}
		if p.isAnswer {
			answered = true
			delivered()
		}
		if p.last {
			return answered
		}
	}
}
