package histories

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const (
	declaredRead = "get_item"
	// guessedRead writes, though its name and its listing don't say so.
	guessedRead = "get_ticket"

	anyInput = `"inputSchema":{"type":"object"}`
	tools    = `"tools":[{"name":"book_seat",` + anyInput + `},{"name":"execute_sql",` + anyInput + `},{"name":"send_email",` + anyInput + `},` +
		`{"name":"` + guessedRead + `",` + anyInput + `},{"name":"` + declaredRead + `",` + anyInput + `,"annotations":{"readOnlyHint":true}}]`
)

// An act is what a server does with a call.
type act struct {
	answer answer
	delay  time.Duration
	// commitsFirst does the work before the delay, whatever the answer is then.
	commitsFirst bool
}

type answer int

const (
	success answer = iota
	toolError
	internalError
	silence
	crash
)

func randomAct(r *rand.Rand) act {
	a := act{commitsFirst: r.IntN(2) == 0}
	switch permille := r.IntN(1000); {
	case permille < 3:
		a.answer = crash
	case permille < 15:
		a.answer = silence
	case permille < 50:
		a.answer = internalError
	case permille < 120:
		a.answer, a.commitsFirst = toolError, false
	}
	switch percent := r.IntN(100); {
	case percent < 2:
		a.delay = longDelay
	case percent < 30:
		a.delay = upTo(r, 80*time.Millisecond)
	}
	return a
}

// A server notes in each try what it did with it.
type server struct {
	*testkit.Server
	history   *history
	name      string
	transport fake.Transport
	// cancels holds a channel for each request that could be cancelled.
	cancels sync.Map
}

type requestKey struct {
	connection  <-chan struct{}
	session, id string
}

// newServer returns a server that takes start to list its tools, which a secondary does as it connects.
func (h *history) newServer(name string, transport fake.Transport, start time.Duration) *testkit.Server {
	s := &server{Server: testkit.NewServer(h.t, transport), history: h, name: name, transport: transport}
	s.Handle("tools/list", func(r *fake.Request) { time.AfterFunc(start, func() { r.Complete(tools) }) })
	s.Handle("tools/call", s.call)
	s.Handle("notifications/cancelled", func(r *fake.Request) {
		// On HTTP with no session, a server can't tell whose request is meant.
		if key := s.keyOf(r, r.Get("params.requestId")); key.connection != nil || key.session != "" {
			if cancelled, open := s.cancels.LoadAndDelete(key); open {
				close(cancelled.(chan struct{}))
			}
		}
	})
	return s.Server
}

func (s *server) keyOf(r *fake.Request, id string) requestKey {
	if s.transport == fake.HTTP {
		return requestKey{session: r.Header.Get("Mcp-Session-Id"), id: id}
	}
	return requestKey{connection: r.Closed, id: id}
}

func (s *server) call(r *fake.Request) {
	var t *try
	s.history.note(func() {
		t = s.history.tries[labelIn(r.Get("params.arguments"))]
		t.arrivals[s.name]++
	})
	commit := sync.OnceFunc(func() { s.history.note(func() { t.commits[s.name]++ }) })
	a, cancelled := t.acts[s.name], make(chan struct{})
	s.cancels.Store(s.keyOf(r, r.ID()), cancelled)
	if a.commitsFirst {
		commit()
	}
	go func() {
		select {
		case <-cancelled:
			r.Refuse(-32800, "Request cancelled")
			return
		case <-time.After(a.delay):
		}
		switch a.answer {
		case success:
			commit()
			r.Return(fmt.Sprintf(`{"by":%q,"for":%q}`, s.name, t.label))
		case toolError:
			r.Complete(`"content":[{"type":"text","text":"Sold out"}],"isError":true`)
		case internalError:
			r.Refuse(-32603, "Internal error")
		case crash:
			s.Crash()
		case silence:
		}
	}()
}
