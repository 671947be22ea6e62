// Package prefix gives a faulted trial the model's replies of an earlier run, up to its first fault.
// A recording stays in memory: the ledger's copy is redacted, and an agent needs the real values.
package prefix

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// maxBytes bounds one recording. The calls after that go to the model in every trial.
const maxBytes = 64 << 20

// A Recording is the calls that a model answered in one trial before any fault. The zero value is empty.
type Recording struct {
	exchanges []exchange
	size      int
	// The provider holds a part of the agent's conversations: all earlier turns, or the model's own.
	chainsResponses, refersToItems bool
}

// Len returns the number of calls.
func (r Recording) Len() int { return len(r.exchanges) }

// Size returns the bytes of the requests and replies.
func (r Recording) Size() int { return r.size }

type exchange struct {
	route   string
	request []byte
	reply   call.Reply
	at      time.Time
}

// A Player answers one trial's calls from a recording, and records them in turn.
type Player struct {
	faulted func() bool

	mu sync.Mutex
	// left is what has not been played. It is emptied for good at a fault or a departure.
	left, recorded Recording
	pastFault      bool
}

// NewPlayer plays a recording until faulted reports that a fault has fired in the trial.
func NewPlayer(r Recording, faulted func() bool) *Player {
	r.exchanges = slices.Clone(r.exchanges)
	return &Player{left: r, faulted: faulted}
}

// Recording returns the trial's own calls before its first fault, played or not.
func (p *Player) Recording() Recording {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.recorded
}

// Stage passes to model the calls that the recording doesn't answer.
func (p *Player) Stage(model call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		asked := exchange{route: c.Tool.Name, request: c.Body, at: time.Now()}
		reply, played, beforeFault := p.play(asked)
		if !played {
			reply = model.RoundTrip(ctx, c)
		}
		if beforeFault && reply.Effect == call.Committed && reply.Ending == call.Answered {
			asked.reply = reply
			p.record(asked)
		}
		return reply
	})
}

func (p *Player) play(asked exchange) (reply call.Reply, played, beforeFault bool) {
	request := wire.Trim(asked.request)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recorded.chainsResponses = p.recorded.chainsResponses || rawjson.Text(rawjson.Field(request, "previous_response_id")) != ""
	p.recorded.refersToItems = p.recorded.refersToItems || bytes.Contains(request, []byte(`"item_reference"`))
	p.pastFault = p.pastFault || p.faulted()
	if !p.pastFault && !actsAtProvider(request) {
		reply, played = p.left.take(asked)
	}
	if !played {
		p.left.exchanges = nil
	}
	return reply, played, !p.pastFault
}

func (p *Player) record(e exchange) {
	e.reply.Header = e.reply.Header.Clone()
	p.mu.Lock()
	defer p.mu.Unlock()
	if size := p.recorded.size + len(e.request) + len(e.reply.Body); size <= maxBytes {
		p.recorded.exchanges, p.recorded.size = append(p.recorded.exchanges, e), size
	}
}

// take removes the exchange that is most like the request, and returns its reply. It need not be
// the next, since an agent may hold several conversations at once.
func (r *Recording) take(asked exchange) (call.Reply, bool) {
	best, fewest := -1, changes(nil)
	for i, e := range r.exchanges {
		if e.route != asked.route {
			continue
		}
		if found, same := match(rawjson.View(e.request), rawjson.View(asked.request), asked.at.Sub(e.at)); same && (best < 0 || len(found) < len(fewest)) {
			best, fewest = i, found
		}
		if best >= 0 && len(fewest) == 0 {
			break
		}
	}
	if best < 0 {
		return call.Reply{}, false
	}
	e := r.exchanges[best]
	r.exchanges = slices.Delete(r.exchanges, best, best+1)
	body, ok := rewrite(e.reply.Body, wire.IsEventStream(e.reply.Header), fewest)
	if !ok || r.providerWouldDiffer(e, body, fewest) {
		return call.Reply{}, false
	}
	header := e.reply.Header.Clone()
	header.Del("Content-Length")
	header.Del("Date")
	return call.Reply{Body: body, Status: http.StatusOK, Header: header, Effect: call.Committed, Source: call.Replayed}, true
}

// providerWouldDiffer reports whether the live model would later find the recorded run's ids in what the provider holds.
func (r *Recording) providerWouldDiffer(e exchange, rewritten []byte, c changes) bool {
	if !r.chainsResponses && !r.refersToItems {
		return false
	}
	was, is := api.Read(e.reply.Header, e.reply.Body), api.Read(e.reply.Header, rewritten)
	return was.Text != is.Text || !slices.Equal(was.ToolCalls, is.ToolCalls) ||
		r.chainsResponses && c.hasIDIn(rawjson.View(rawjson.Field(wire.Trim(e.request), "input")))
}

// actsAtProvider reports whether a request does more than draw a reply, so that a recording can't stand in for it.
func actsAtProvider(request []byte) (acts bool) {
	for _, key := range []string{"conversation", "background", "container", "mcp_servers"} {
		switch string(rawjson.Field(request, key)) {
		case "", "null", "false", "[]":
		default:
			return true
		}
	}
	rawjson.Members(rawjson.Field(request, "tools"), func(_ string, tool []byte) {
		acts = acts || rawjson.Text(rawjson.Field(tool, "type")) == "mcp" || rawjson.Field(tool, "container") != nil
	})
	return acts
}
