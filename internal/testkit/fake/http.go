package fake

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
)

// An exchange lets any goroutine write an HTTP response while its handler waits.
type exchange struct {
	mu        sync.Mutex
	w         http.ResponseWriter // nil once ended
	streaming bool
	ended     chan struct{}
}

func newExchange(w http.ResponseWriter) *exchange {
	return &exchange{w: w, ended: make(chan struct{})}
}

func (e *exchange) write(last bool, write func(http.ResponseWriter)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.w == nil {
		return
	}
	write(e.w)
	if last {
		e.w = nil
		close(e.ended)
	}
}

func (e *exchange) stream(text string, last bool) {
	e.write(last, func(w http.ResponseWriter) { e.flush(w, text) })
}

func (e *exchange) flush(w http.ResponseWriter, text string) {
	e.streaming = true
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func (e *exchange) send(message string, last bool) {
	e.write(last, func(w http.ResponseWriter) {
		if e.streaming || !last {
			e.flush(w, "event: message\ndata: "+message+"\n\n")
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, message)
	})
}

func (e *exchange) wait(r *http.Request) {
	select {
	case <-e.ended:
	case <-r.Context().Done():
		e.write(true, func(http.ResponseWriter) {})
	}
}

// Stream writes raw text to the event stream that carries the reply. It needs
// one of the HTTP transports.
func (r *Request) Stream(text string) { r.exchange.stream(text, false) }

// Respond ends a streamable HTTP exchange in any way at all.
func (r *Request) Respond(write func(http.ResponseWriter)) { r.exchange.write(true, write) }

// End ends the event stream that carries the reply.
func (r *Request) End() { r.exchange.stream("", true) }

// A session has a stream only on the HTTP+SSE transport.
type session struct {
	stream *exchange
	closed <-chan struct{}
}

func (s *Server) open(opened *session) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions == nil {
		s.sessions = map[string]*session{}
	}
	s.opened++
	id := fmt.Sprint("session-", s.opened)
	s.sessions[id] = opened
	return id
}

func (s *Server) session(id string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[id]
}

// Expire forgets every HTTP session.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.sessions)
}

// Handler serves one of the HTTP transports, at any path. Like a careful real
// server, it checks Host, the session, and the headers that mirror the body.
func (s *Server) Handler(transport Transport) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		message := Message{Raw: string(body), Header: r.Header}
		own, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
		switch {
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		case r.Host != own.String():
			http.Error(w, "foreign Host "+r.Host, http.StatusForbidden)
		case transport == SSE:
			s.serveSSE(w, r, message)
		default:
			s.serveStreamable(w, r, message)
		}
	})
}

func (s *Server) serveStreamable(w http.ResponseWriter, r *http.Request, message Message) {
	id := r.Header.Get("Mcp-Session-Id")
	switch {
	case message.Version() != "":
		for name, want := range map[string]string{"Mcp-Protocol-Version": message.Version(), "Mcp-Method": message.Method(), "Mcp-Name": message.Name()} {
			if got := r.Header.Get(name); got != want {
				http.Error(w, fmt.Sprintf("%s is %q, but the body says %q", name, got, want), http.StatusBadRequest)
				return
			}
		}
	case s.Sessionless.Load():
	case message.Method() == "initialize":
		w.Header().Set("Mcp-Session-Id", s.open(&session{}))
	case id == "":
		http.Error(w, "no session", http.StatusBadRequest)
		return
	case s.session(id) == nil:
		http.Error(w, "no such session", http.StatusNotFound)
		return
	}
	e := newExchange(w)
	switch r.Method {
	case http.MethodDelete:
		w.WriteHeader(http.StatusNoContent)
		return
	case http.MethodGet:
		s.pushWith(func(message string) { e.send(message, false) })
		e.stream("", false) // last, so that a client which has the headers can be pushed to
	default:
		s.receive(&Request{Message: message, Closed: r.Context().Done(), send: e.send, exchange: e})
		if !strings.HasPrefix(message.Raw, "[") && (message.Method() == "" || message.ID() == "") {
			e.write(true, func(w http.ResponseWriter) { w.WriteHeader(http.StatusAccepted) })
		}
	}
	e.wait(r)
}

func (s *Server) serveSSE(w http.ResponseWriter, r *http.Request, message Message) {
	current := s.session(r.URL.Query().Get("session"))
	switch {
	case r.Method == http.MethodGet:
		e := newExchange(w)
		s.pushWith(func(message string) { e.send(message, false) })
		e.stream("event: endpoint\ndata: /messages?session="+s.open(&session{e, r.Context().Done()})+"\n\n", false)
		e.wait(r)
	case r.URL.Path != "/messages":
		w.WriteHeader(http.StatusMethodNotAllowed)
	case current == nil:
		http.Error(w, "no such session", http.StatusNotFound)
	default:
		send := func(message string, _ bool) { current.stream.send(message, false) }
		s.receive(&Request{Message: message, Closed: current.closed, send: send, exchange: current.stream})
		w.WriteHeader(http.StatusAccepted)
	}
}
