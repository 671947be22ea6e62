package shim

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// lists learns a server's tools from the lists that pass, and keeps them and
// the handshake in the run.
type lists struct {
	server         string
	run            *ledger.Run
	catalog        *discover.Catalog
	restore, fetch sync.Once
	always         bool

	mu sync.Mutex
	// arriving closes when the latest tools/list has been answered.
	arriving chan struct{}
}

func newLists(server Server, run *ledger.Run) *lists {
	return &lists{server: server.Name, run: run, catalog: discover.NewCatalog(server.Tools), always: server.AlwaysList || len(server.Guards) > 0}
}

// expect notes that a tools/list is under way, until done is called.
func (l *lists) expect() (done func()) {
	arriving := make(chan struct{})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.arriving = arriving
	return func() { close(arriving) }
}

// tool describes a tool. If it is not known yet, tool waits for a tools/list that
// is under way, then reads the lists that earlier launches stored in the run, and
// finally calls fetch, once.
func (l *lists) tool(name string, fetch func()) call.Tool {
	if tool, listed := l.catalog.Tool(name); listed {
		return tool
	}
	l.awaitList()
	l.restore.Do(func() {
		// If the stored lists can't be read, the tool is judged by its name.
		kept, _ := l.run.Observed(l.server, exchange.MethodToolsList)
		for _, reply := range kept {
			l.catalog.Learn(wire.Parse(reply).Result)
		}
	})
	if _, listed := l.catalog.Tool(name); !listed {
		l.fetch.Do(fetch)
	}
	tool, _ := l.catalog.Tool(name)
	return tool
}

// listForFaults sends tools/list in the agent's session, if a fault or a guard needs the
// tools' schemas or Server.AlwaysList is set. Some clients, such as Python's, let an agent
// call a tool without listing it first.
func (r *relay) listForFaults(agent *exchange.Exchange, c *call.Call) {
	needed := r.lists.always || r.faults != nil && r.faults.NeedsTools()
	if !needed || agent.InBatch() {
		return
	}
	ctx, cancel := context.WithTimeout(agent.Context(), upstream.OwnRequestTimeout)
	defer cancel()
	meta, page := rawjson.WithField(rawjson.Field(wire.Parse(c.Body).Params, "_meta"), "progressToken", nil), 0
	upstream.ListAllTools(r.lists.catalog, func(params []byte) call.Reply {
		page++
		x := exchange.NewOwn(ctx, wire.RequestMessage(fmt.Appendf(nil, `"tools-%d"`, page), exchange.MethodToolsList, rawjson.WithField(params, "_meta", meta)), nil)
		defer x.GiveUp(nil)
		x.Header, x.RawQuery = agent.Header.Clone(), agent.RawQuery
		if c.Stateless && x.Header != nil {
			upstream.MirrorInHeader(x.Header, x.Body, []byte("{}"))
		}
		return r.direct.RoundTrip(x.Context(), x.Call(wire.Parse(x.Body)))
	})
}

func (l *lists) awaitList() {
	const timeout = 2 * time.Second
	l.mu.Lock()
	arriving := l.arriving
	l.mu.Unlock()
	if arriving == nil {
		return
	}
	select {
	case <-arriving:
	case <-time.After(timeout):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.arriving == arriving {
		l.arriving = nil
	}
}

func (l *lists) observe(c *call.Call, reply call.Reply) error {
	if reply.Effect != call.Committed {
		return nil
	}
	switch c.Method {
	case exchange.MethodToolsList:
		l.catalog.Learn(wire.Parse(reply.Body).Result)
	case exchange.MethodInitialize, exchange.MethodDiscover, "resources/list", "resources/templates/list", "prompts/list":
	default:
		return nil
	}
	if err := l.run.Observe(l.server, c.Method, wire.Parse(c.Body).Params, wire.Trim(reply.Body)); err != nil {
		return fmt.Errorf("could not keep the reply to %s in the run: %w", c.Method, err)
	}
	return nil
}
