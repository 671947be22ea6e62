package shim

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A channel carries messages both ways with nothing to pair them but their
// ids: a process's pipes, or the older HTTP+SSE transport.
type channel interface {
	// read returns the server's next frame. Any error but a
	// *wire.TooLargeError is the end, and says why. One goroutine calls it.
	read() ([]byte, error)
	// write sends c.Body. If that fails it returns the reply that says so.
	write(ctx context.Context, c *call.Call) (failure call.Reply, ok bool)
	// close ends the channel, and with it a read. It may be called again.
	close()
}

// A duplex pairs the replies on a channel with the requests sent on it.
type duplex struct {
	*settings
	channel channel
	// stray takes the server's messages that belong to no exchange.
	stray func(frame []byte)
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

// A waiter is a request, or a batch of them, that is owed an answer.
type waiter struct {
	expectation
	x       *exchange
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

func newDuplex(s *settings, ch channel, stray func([]byte)) *duplex {
	d := &duplex{
		settings: s, channel: ch, stray: stray,
		done: make(chan struct{}), waiting: map[string]*waiter{}, tokens: map[string]*waiter{},
	}
	go d.readAll()
	return d
}

func (d *duplex) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	x := exchangeOf(ctx)
	if ctx.Err() != nil {
		return silence(call.NotRun)
	}
	x.yieldReply()
	sent := *c
	w, err := d.enlist(x, &sent)
	if err != nil {
		return unanswered(c.ID, call.NotRun, err)
	}
	if w != nil {
		defer d.unlist(w)
	}
	if failure, ok := d.channel.write(ctx, &sent); !ok {
		if c.ID != nil {
			failure.Body = wire.WithID(failure.Body, c.ID)
		}
		return failure
	}
	if w == nil {
		return accepted()
	}
	// Not Yield: the reply may be here already, and must keep its own turn.
	x.yieldRequest()

	var result outcome
	select {
	case result = <-w.outcome:
	case <-ctx.Done():
		d.passOnCancellation(ctx, c, w)
		x.Yield()
		if !isRecorded(c) {
			return silence(call.Unknown)
		}
		evicted, leave := x.slots.park()
		defer leave()
		select {
		case result = <-w.outcome:
		case <-evicted:
			return silence(call.Unknown)
		case <-time.After(lateReplyWindow):
			return silence(call.Unknown)
		}
	}
	if result.err != nil {
		return unanswered(c.ID, call.Unknown, result.err)
	}
	return answered(result.body, 0, nil, ctx.Err() != nil)
}

// isRecorded reports whether the ledger is waiting for a message's outcome.
// A batch has no method.
func isRecorded(c *call.Call) bool { return c.Method == "" || call.IsCall(c.Method) }

func (d *duplex) passOnCancellation(ctx context.Context, c *call.Call, w *waiter) {
	var notice call.Call
	if given := noticeOf(ctx); given != nil {
		notice = *given
		if named := rawjson.Field(wire.Parse(notice.Body).Params, "requestId"); wire.Key(named) != wire.Key(w.sentID) {
			notice.Body = rawjson.Replace(notice.Body, named, w.sentID)
		}
	} else if c.Stateless && !w.isBatch {
		// On HTTP, a stateless client cancels by closing its response.
		notice.Body = cancelMessage(w.sentID)
	} else {
		return
	}
	w.x.yieldReply()
	d.channel.write(context.WithoutCancel(ctx), &notice)
}

// enlist registers the requests in c.Body, under other ids and progress tokens
// where theirs are taken. It returns nil if no answer is expected.
func (d *duplex) enlist(x *exchange, c *call.Call) (*waiter, error) {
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
	if w.met() {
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

// unused returns a number that is no key of taken, far from those that clients use.
func (d *duplex) unused(taken map[string]*waiter) []byte {
	for {
		d.serial++
		if number := strconv.Itoa(1_000_000_000 + d.serial); taken[number] == nil {
			return []byte(number)
		}
	}
}

func (d *duplex) unlist(w *waiter) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unlistLocked(w)
}

func (d *duplex) unlistLocked(w *waiter) {
	for key := range w.agentIDs {
		if d.waiting[key] == w {
			delete(d.waiting, key)
		}
	}
	if d.tokens[w.token] == w {
		delete(d.tokens, w.token)
	}
}

func (d *duplex) ended() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

func (d *duplex) close() {
	d.channel.close()
	<-d.done
}
