package upstream

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A duplex pairs the replies on a channel with the requests sent on it.
type duplex struct {
	*Settings
	channel channel
	// unsolicited takes the server's messages that belong to no request.
	unsolicited func(frame []byte)
	// done closes when the channel has ended; cause then says why.
	done chan struct{}

	mu sync.Mutex
	// shared is set where several clients use the channel. Their ids mean
	// nothing to one another, so each request then gets a new one.
	shared  bool
	waiting map[string]*waiter
	tokens  map[string]*waiter
	serial  int
	cause   error
}

// A waiter is a request, or a batch of them, that is waiting for an answer.
type waiter struct {
	expectation
	x       exchange.Caller
	method  string
	isBatch bool
	serial  int
	// agentIDs holds the agent's id for each id on the channel, and renamed says whether any differs.
	agentIDs map[string][]byte
	renamed  bool
	sentID   []byte
	// token is the request's progress token on the channel, and agentToken
	// the agent's where the two differ.
	token      string
	agentToken []byte
	wantsLogs  bool
	outcome    chan outcome
}

type outcome struct {
	body []byte
	err  error
}

func newDuplex(s *Settings, ch channel, unsolicited func([]byte)) *duplex {
	d := &duplex{
		Settings: s, channel: ch, unsolicited: unsolicited,
		done: make(chan struct{}), waiting: map[string]*waiter{}, tokens: map[string]*waiter{},
	}
	go d.readAll()
	return d
}

func (d *duplex) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	x := exchange.CallerOf(c)
	if ctx.Err() != nil {
		return exchange.Silent(call.NotRun)
	}
	x.YieldReply()
	sent := *c
	w, err := d.register(x, &sent)
	if err != nil {
		return exchange.Unanswered(c.ID, call.NotRun, err)
	}
	if w != nil {
		defer d.unregister(w)
	}
	if failure, ok := d.channel.Write(&sent); !ok {
		if c.ID != nil {
			failure.Body = wire.WithID(failure.Body, c.ID)
		}
		return failure
	}
	if w == nil {
		return exchange.Accepted()
	}
	// Yield would also end the turn of the reply, which may be here already.
	x.YieldRequest()

	var result outcome
	select {
	case result = <-w.outcome:
	case <-ctx.Done():
		d.passOnCancellation(ctx, c, w)
		x.Yield()
		if !isRecorded(c) {
			return exchange.Silent(call.Unknown)
		}
		evicted, leave := x.Park()
		defer leave()
		select {
		case result = <-w.outcome:
		case <-evicted:
			return exchange.Silent(call.Unknown)
		case <-time.After(lateReplyTimeout):
			return exchange.Silent(call.Unknown)
		}
	}
	if result.err != nil {
		return exchange.Unanswered(c.ID, call.Unknown, result.err)
	}
	return exchange.Answered(x.ParseReply(result.body), 0, nil, ctx.Err() != nil)
}

// lateReplyTimeout is how long a call that the agent gave up is still listened
// for, since the answer says whether it ran.
const lateReplyTimeout = 5 * time.Minute

// isRecorded reports whether the ledger is waiting for a message's outcome.
// A batch has no method.
func isRecorded(c *call.Call) bool { return c.Method == "" || call.IsCall(c.Method) }

func (d *duplex) passOnCancellation(ctx context.Context, c *call.Call, w *waiter) {
	var notice call.Call
	if given := exchange.CancelNotice(ctx); given != nil {
		notice = *given
		if named := rawjson.Field(wire.Parse(notice.Body).Params, "requestId"); wire.Key(named) != wire.Key(w.sentID) {
			notice.Body = rawjson.Replace(notice.Body, named, w.sentID)
		}
	} else if c.Stateless && !w.isBatch {
		// On HTTP, a stateless client cancels by closing its response.
		notice.Body = exchange.CancelMessage(w.sentID)
	} else {
		return
	}
	notice.Agent = w.x // a slow write must yield the turn of the cancelled request
	w.x.YieldReply()
	d.channel.Write(&notice)
}

// register adds a waiter for the requests in c.Body, and rewrites ids and progress
// tokens that are in use. It returns nil if no answer is expected.
func (d *duplex) register(x exchange.Caller, c *call.Call) (*waiter, error) {
	parsed := parseFrame(c.Body)
	members := parsed.members
	w := &waiter{x: x, method: c.Method, isBatch: parsed.isBatch, agentIDs: map[string][]byte{}, outcome: make(chan outcome, 1)}
	w.missing = map[string]bool{}
	meta := rawjson.Field(parsed.messages[0].Params, "_meta")
	w.wantsLogs = !c.Stateless || rawjson.Field(meta, wire.MetaLogLevel) != nil

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.cause != nil {
		return nil, d.cause
	}
	for i, m := range parsed.messages {
		if !m.IsRequest() {
			continue
		}
		w.sentID = m.ID
		if d.shared || d.waiting[wire.Key(m.ID)] != nil {
			w.sentID, w.renamed = d.unused(d.waiting), true
			members[i] = rawjson.Replace(members[i], m.ID, w.sentID)
		}
		key := wire.Key(w.sentID)
		d.waiting[key], w.agentIDs[key], w.missing[key] = w, m.ID, true
	}
	if w.complete() {
		return nil, nil
	}
	d.serial++
	w.serial = d.serial

	if token := rawjson.Field(meta, "progressToken"); token != nil {
		if d.shared && d.tokens[wire.Key(token)] != nil {
			w.agentToken, token = token, d.unused(d.tokens)
			members[0] = rawjson.Replace(members[0], rawjson.Field(wire.Parse(members[0]).Params, "_meta", "progressToken"), token)
		}
		w.token = wire.Key(token)
		d.tokens[w.token] = w
	}
	if w.renamed {
		c.Body = rejoin(c.Body, members)
	}
	return w, nil
}

// unused returns a number that is not a key of taken, and is far from the ids that
// clients use.
func (d *duplex) unused(taken map[string]*waiter) []byte {
	for {
		d.serial++
		if number := strconv.Itoa(1_000_000_000 + d.serial); taken[number] == nil {
			return []byte(number)
		}
	}
}

func (d *duplex) unregister(w *waiter) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unregisterLocked(w)
}

func (d *duplex) unregisterLocked(w *waiter) {
	for key := range w.agentIDs {
		if d.waiting[key] == w {
			delete(d.waiting, key)
		}
	}
	if d.tokens[w.token] == w {
		delete(d.tokens, w.token)
	}
}

// reportEnd sends the cause to lost when the channel has ended. It returns d.
func (d *duplex) reportEnd(lost chan<- error) *duplex {
	go func() {
		<-d.done
		lost <- d.cause
	}()
	return d
}

func (d *duplex) ended() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

func (d *duplex) Close() {
	d.channel.Close()
	<-d.done
}
