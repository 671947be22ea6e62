package exchange

import (
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const methodToolsChanged = "notifications/tools/list_changed"

// AnnounceToolsChanged tells the agent, ahead of its reply, that the list of tools has changed.
// In a stateless revision it tells only those who have subscribed to that.
func (x *Exchange) AnnounceToolsChanged(stateless bool) {
	if !stateless {
		x.Forward(wire.Event{Data: wire.RequestMessage(nil, methodToolsChanged, nil)})
		return
	}
	if x.Requests == nil {
		return
	}
	for _, open := range x.Requests.all() {
		if m := wire.Parse(open.Body); m.Method == MethodListen && string(rawjson.Field(m.Params, "notifications", "toolsListChanged")) == "true" {
			params := rawjson.WithField(nil, "_meta", rawjson.WithField(nil, wire.MetaSubscription, m.ID))
			open.Forward(wire.Event{Data: wire.RequestMessage(nil, methodToolsChanged, params)})
		}
	}
}

func (q *Requests) all() (open []*Exchange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, exchanges := range q.byID {
		open = append(open, exchanges...)
	}
	return open
}
