package shim

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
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

	mu sync.Mutex
	// arriving closes when the latest tools/list has been answered.
	arriving chan struct{}
}

func newLists(server Server, run *ledger.Run) *lists {
	return &lists{server: server.Name, run: run, catalog: discover.NewCatalog(server.Tools)}
}

// expect notes that a tools/list is under way, until done is called.
func (l *lists) expect() (done func()) {
	arriving := make(chan struct{})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.arriving = arriving
	return func() { close(arriving) }
}

// tool describes a tool. One that this process has seen in no list may be in a
// list that is on its way, or in one that an earlier launch kept.
// As a last resort it calls fetch, once.
func (l *lists) tool(name string, fetch func()) call.Tool {
	if tool, listed := l.catalog.Tool(name); listed {
		return tool
	}
	l.awaitList()
	l.restore.Do(func() {
		// Without them the tool's name decides, which is no reason to refuse the call.
		kept, _ := l.run.Observed(l.server, methodToolsList)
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

// listForFaults lists the tools in the agent's session, where a fault needs
// them and the agent called one unlisted, as the Python client lets it.
func (r *relay) listForFaults(agent *exchange, c *call.Call) {
	if r.faults == nil || !r.faults.NeedsTools() || agent.bundle != nil {
		return
	}
	ctx, cancel := context.WithTimeout(agent.ctx, ownRequestPatience)
	defer cancel()
	meta, page := rawjson.WithField(rawjson.Field(wire.Parse(c.Body).Params, "_meta"), "progressToken", nil), 0
	walkTools(r.lists.catalog, func(params []byte) call.Reply {
		page++
		x := ownExchange(ctx, wire.RequestMessage(fmt.Appendf(nil, `"tools-%d"`, page), methodToolsList, rawjson.WithField(params, "_meta", meta)), nil)
		defer x.giveUp(nil)
		if x.header, x.query = agent.header.Clone(), agent.query; c.Stateless && x.header != nil {
			mirrorInHeader(x.header, x.body, []byte("{}"))
		}
		return r.direct.RoundTrip(x.ctx, newCall(x, wire.Parse(x.body)))
	})
}

func (l *lists) awaitList() {
	const patience = 2 * time.Second
	l.mu.Lock()
	arriving := l.arriving
	l.mu.Unlock()
	if arriving == nil {
		return
	}
	select {
	case <-arriving:
	case <-time.After(patience):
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
	case methodToolsList:
		l.catalog.Learn(wire.Parse(reply.Body).Result)
	case methodInitialize, methodDiscover, "resources/list", "resources/templates/list", "prompts/list":
	default:
		return nil
	}
	if err := l.run.Observe(l.server, c.Method, wire.Parse(c.Body).Params, wire.Trim(reply.Body)); err != nil {
		return fmt.Errorf("could not keep the reply to %s in the run: %w", c.Method, err)
	}
	return nil
}

// walkTools learns every page of a server's tools, and reports whether it got them all.
func walkTools(catalog *discover.Catalog, list func(params []byte) call.Reply) bool {
	const maxPages = 100
	var cursor []byte
	for range maxPages {
		reply := list(rawjson.WithField(nil, "cursor", cursor))
		if reply.Effect != call.Committed {
			return false
		}
		result := wire.Parse(reply.Body).Result
		catalog.Learn(result)
		next := rawjson.Field(result, "nextCursor")
		if rawjson.Text(next) == "" || string(next) == string(cursor) {
			return true
		}
		cursor = next
	}
	return false
}
