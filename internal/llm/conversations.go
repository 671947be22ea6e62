package llm

import (
	"slices"
	"sync"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// maxConversations bounds the memory of a mock that serves for days.
const maxConversations = 1000

// conversations holds what led to the mock's latest replies, for an agent that sends
// previous_response_id in place of the messages so far. It is safe for concurrent use.
type conversations struct {
	mu     sync.Mutex
	latest []conversation
}

type conversation struct {
	replyID string
	turns   []api.Turn
}

// read returns a request's turns, after those of the reply that it continues. The caller may change them.
func (c *conversations) read(body []byte) []api.Turn {
	sent, previous := api.ReadTurns(body), rawjson.Text(rawjson.Field(body, "previous_response_id"))
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.latest, func(kept conversation) bool { return kept.replyID == previous })
	if i < 0 {
		return sent
	}
	turns := slices.Clone(c.latest[i].turns)
	for i := range turns {
		turns[i].Outputs = slices.Clone(turns[i].Outputs)
	}
	if last := &turns[len(turns)-1]; sent[0].Outputs != nil {
		last.Outputs, sent = append(last.Outputs, sent[0].Outputs...), sent[1:]
	}
	return append(turns, sent...)
}

func (c *conversations) keep(replyID string, turns []api.Turn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest = append(c.latest[max(0, len(c.latest)+1-maxConversations):], conversation{replyID, turns})
}
