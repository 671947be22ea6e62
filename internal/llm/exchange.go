package llm

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"strconv"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// An exchange writes the response to the agent for one call. Only the handler's goroutine uses it.
type exchange struct {
	w        http.ResponseWriter
	query    string
	journal  call.Journal
	withheld bool
	// started is set once the header has gone out, and sent counts the bytes after it.
	started bool
	sent    int
	// tail is what follows a stream's last event, such as response.failed after error.
	tail io.ReadCloser
	// hiddenUsage, if set, takes the count of tokens out of a stream for which the agent didn't ask one.
	hiddenUsage *api.Usage
}

func (*exchange) Yield()        {}
func (x *exchange) Withhold()   { x.withheld = true }
func (*exchange) Engaged() bool { return false }

func (x *exchange) start(status int, header http.Header) {
	x.w.Header()["Content-Type"] = nil // keeps net/http from guessing one
	maps.Copy(x.w.Header(), header)
	x.w.WriteHeader(cmp.Or(status, http.StatusOK))
	x.started = true
}

func (x *exchange) send(bytes []byte) error {
	x.sent += len(bytes)
	if _, err := x.w.Write(bytes); err != nil {
		return err
	}
	return http.NewResponseController(x.w).Flush()
}

// Write sends at once, where net/http would buffer.
func (x *exchange) Write(bytes []byte) (int, error) { return len(bytes), x.send(bytes) }

func (x *exchange) finish(ctx context.Context, api api.API, reply call.Reply) {
	if x.tail != nil {
		defer x.tail.Close()
	}
	if reply.Err != nil && reply.Status == 0 {
		// The ledger's and the engine's own errors come in MCP's form.
		reply = failure(&call.Call{Tool: call.Tool{Name: string(api)}}, http.StatusInternalServerError, reply.Effect, reply.Err)
	}
	switch {
	case reply.Ending == call.Silent:
		<-ctx.Done()
		panic(http.ErrAbortHandler) // net/http's way to break a connection
	case reply.Err != nil && x.started:
		panic(http.ErrAbortHandler)
	case reply.Ending == call.Dropped && len(reply.Body) == 0:
		panic(http.ErrAbortHandler)
	}
	if err := x.write(reply); err != nil && x.journal != nil {
		x.journal.Note(call.Note{Undelivered: true})
	}
	if reply.Ending == call.Dropped {
		panic(http.ErrAbortHandler)
	}
	if x.tail != nil && !reply.Altered && reply.Err == nil {
		_, _ = io.Copy(x, x.tail)
	}
}

func (x *exchange) write(reply call.Reply) error {
	if !wire.IsEventStream(reply.Header) {
		header := http.Header{"Content-Type": {"application/json"}}
		maps.Copy(header, reply.Header)
		if reply.Ending == call.Answered {
			header.Set("Content-Length", strconv.Itoa(len(reply.Body)))
		}
		x.start(reply.Status, header)
		return x.send(reply.Body)
	}
	if !x.started {
		x.start(reply.Status, reply.Header)
	}
	for event := range api.Events(reply.Body[x.sent:]) {
		if err := x.send(event.Raw); err != nil {
			return err
		}
	}
	return x.send(reply.Body[x.sent:])
}
