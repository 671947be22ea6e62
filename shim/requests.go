package shim

import (
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// requests holds the agent's requests that have not been answered yet.
type requests struct {
	mu   sync.Mutex
	byID map[requestKey][]*exchange
	// owed are those of them for which an answer can be expected, by method.
	owed map[*exchange]string
}

type requestKey struct{ session, id string }

func (q *requests) add(session string, m wire.Message, x *exchange) {
	key := requestKey{session, wire.Key(m.ID)}
	x.mu.Lock()
	x.onConclude = func() { q.remove(key, x) }
	x.mu.Unlock()

	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byID == nil {
		q.byID, q.owed = map[requestKey][]*exchange{}, map[*exchange]string{}
	}
	q.byID[key] = append(q.byID[key], x)
	if m.Method != methodListen {
		q.owed[x] = m.Method
	}
}

func (q *requests) remove(key requestKey, x *exchange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.owed, x)
	if q.byID[key] = slices.DeleteFunc(q.byID[key], func(other *exchange) bool { return other == x }); len(q.byID[key]) == 0 {
		delete(q.byID, key)
	}
}

// excuse notes that a request will stay unanswered.
func (q *requests) excuse(x *exchange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.owed, x)
}

// cancel hands a cancellation to the request that it names, and waits until
// that has dealt with it. It reports false if there is no one such request.
func (q *requests) cancel(session string, m wire.Message, notice *call.Call) bool {
	q.mu.Lock()
	var named []*exchange
	for _, x := range q.byID[requestKey{session, wire.Key(rawjson.Field(m.Params, "requestId"))}] {
		if x.ctx.Err() == nil {
			named = append(named, x)
		}
	}
	q.mu.Unlock()
	if len(named) != 1 {
		return false
	}
	turn := named[0].takeTurn()
	named[0].giveUp(&cancellation{notice})
	<-turn
	return true
}

// awaited reports whether the agent is owed an answer that is still worth
// waiting for: one that a fault is delaying, or one that the server has had for
// less than patience.
func (q *requests) awaited(patience time.Duration) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for x, method := range q.owed {
		limit := patience
		if method == methodDiscover {
			limit = min(limit, discoverPatience)
		}
		if sentAt := x.sentAt.Load(); x.ctx.Err() == nil && (sentAt == 0 || time.Since(time.Unix(0, sentAt)) < limit) {
			return true
		}
	}
	return false
}
