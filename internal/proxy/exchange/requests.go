package exchange

import (
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// DiscoverTimeout is how long to wait for the answer to server/discover, which
// older servers may ignore.
const DiscoverTimeout = 5 * time.Second

// Requests holds the agent's requests that have not been answered yet.
type Requests struct {
	mu   sync.Mutex
	byID map[requestKey][]*Exchange
	// pending holds the method of each request for which an answer can be expected.
	pending map[*Exchange]string
	// sessionless holds the keys of all requests without a session, also answered ones.
	sessionless keyUses
}

// Add lists a request until its exchange is finished.
func (q *Requests) Add(m wire.Message, x *Exchange) {
	key := keyOf(x.Header, wire.Key(m.ID))
	x.mu.Lock()
	x.onFinish = func() { q.remove(key, x) }
	x.mu.Unlock()

	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byID == nil {
		q.byID, q.pending = map[requestKey][]*Exchange{}, map[*Exchange]string{}
	}
	q.byID[key] = append(q.byID[key], x)
	if key.sessionless {
		q.sessionless.add(key)
	}
	if m.Method != MethodListen {
		q.pending[x] = m.Method
	}
}

func (q *Requests) remove(key requestKey, x *Exchange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.pending, x)
	if q.byID[key] = slices.DeleteFunc(q.byID[key], func(other *Exchange) bool { return other == x }); len(q.byID[key]) == 0 {
		delete(q.byID, key)
	}
}

// ExpectNoAnswer notes that a request will stay unanswered.
func (q *Requests) ExpectNoAnswer(x *Exchange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.pending, x)
}

// Cancel ends the context of the request that a cancellation names, and waits
// until that request yields. It reports false unless exactly one request matches,
// and the cancellation can't be meant for another client's.
func (q *Requests) Cancel(m wire.Message, notice *call.Call) bool {
	key := keyOf(notice.Header, wire.Key(rawjson.Field(m.Params, "requestId")))
	q.mu.Lock()
	var named []*Exchange
	for _, x := range q.byID[key] {
		if x.ctx.Err() == nil {
			named = append(named, x)
		}
	}
	ambiguous := len(named) > 1 || q.sessionless.reused(key)
	q.mu.Unlock()
	if len(named) == 0 || ambiguous {
		return false
	}
	turn := named[0].TakeTurn()
	named[0].GiveUp(&Cancellation{Notice: notice})
	<-turn
	return true
}

// Pending reports whether an answer is still worth waiting for: one that a fault
// is delaying, or one to a request that the server has had for less than timeout.
func (q *Requests) Pending(timeout time.Duration) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for x, method := range q.pending {
		limit := timeout
		if method == MethodDiscover {
			limit = min(limit, DiscoverTimeout)
		}
		if sentAt := x.sentAt.Load(); x.ctx.Err() == nil && (sentAt == 0 || time.Since(time.Unix(0, sentAt)) < limit) {
			return true
		}
	}
	return false
}
