package upstream

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/wait"
)

// A stream is a server's event stream, across reconnections.
type stream struct {
	*remote
	body   io.Closer
	events *wire.EventReader
	lastID string
	pause  time.Duration
}

func (r *remote) newStream(response *http.Response) *stream {
	s := &stream{remote: r, pause: 500 * time.Millisecond}
	if response != nil {
		s.attach(response)
	}
	return s
}

func (s *stream) attach(response *http.Response) {
	s.body, s.events = response.Body, wire.NewEventReader(response.Body, s.Limit)
}

func (s *stream) next() (wire.Event, error) {
	event, err := s.events.Next()
	if event.ID != "" {
		s.lastID = event.ID
	}
	if event.Retry > 0 {
		s.pause = event.Retry
	}
	return event, err
}

// relay passes on events until the stream ends or take declines one.
func (s *stream) relay(take func(wire.Event) bool) {
	defer s.Close()
	for {
		event, err := s.next()
		if exchange.IsTooLarge(err) {
			s.Warn("dropped a message: the server's %v", err)
		} else if err != nil || !take(event) {
			return
		}
	}
}

// reopen asks for the stream with a GET, after the server's pause if it was open
// before. It returns 200 if the stream is open, else the status that refused
// it, or 0 if there was no answer.
func (s *stream) reopen(ctx context.Context, header http.Header) int {
	if s.body != nil && wait.Sleep(ctx, s.pause) != nil {
		return 0
	}
	header.Set("Accept", wire.EventStream)
	if s.lastID != "" {
		header.Set("Last-Event-ID", s.lastID)
	}
	response, err := s.send(ctx, &request{method: http.MethodGet, url: s.url, header: header})
	if err != nil {
		return 0
	}
	if !BeginsStream(response.StatusCode, response.Header) {
		_ = response.Body.Close()
		return max(response.StatusCode, http.StatusMultipleChoices)
	}
	s.attach(response)
	return http.StatusOK
}

func (s *stream) Close() { _ = s.body.Close() }
