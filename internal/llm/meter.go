package llm

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// bytesPerToken is near enough where a provider gives no count.
const bytesPerToken = 4

// A Meter counts what the calls of many trials cost, and keeps that within a limit. The zero value is ready to use.
type Meter struct {
	// refusesUsage is set once the provider has rejected a request only because it asked for a stream's usage.
	refusesUsage atomic.Bool

	mu sync.Mutex
	// settled is signalled when a call ends.
	settled   sync.Cond
	usage     api.Usage
	exhausted bool
	// running counts the calls under way, and reserved the tokens expected of them.
	running  int
	reserved int64
	// mostInput is the input of the costliest call so far, and itsBytes the size of that request.
	mostInput, itsBytes, mostOutput int64
}

// A Tab is one trial's use of a meter.
type Tab struct {
	// Limit is the most tokens for all of the meter's trials, or 0. Stop is called in place of a call that is expected to pass it.
	Limit int64
	Stop  func()
	// Answered is told the cost of each call that the model answered.
	Answered func(api.Usage)
}

// Exhausted reports whether a call has been refused, as all later ones will be.
func (m *Meter) Exhausted() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.exhausted
}

// Usage returns the total so far.
func (m *Meter) Usage() api.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

// CountingReplayed counts the calls that next answers from a recording.
func (m *Meter) CountingReplayed(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		if reply.Source == call.Replayed {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.usage.ReplayedCalls++
		}
		return reply
	})
}

// Stage meters the calls to model, which is the stage that Upstream.Around is given.
func (m *Meter) Stage(model call.Stage, tab Tab) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		expected, allowed := m.reserve(tab.Limit, int64(len(c.Body)))
		if !allowed {
			tab.Stop()
			<-ctx.Done() // an error would make the agent act on it before it is stopped
			return call.Reply{Ending: call.Silent, Effect: call.NotRun}
		}
		var cost api.Usage
		defer func() { m.settle(expected, int64(len(c.Body)), cost) }()
		reply := m.askForUsage(ctx, c, model, &cost)
		cost = costOf(c, reply, cost)
		if reply.Effect == call.Committed {
			tab.Answered(cost)
		}
		return reply
	})
}

// reserve waits until the calls under way leave no doubt whether another fits.
func (m *Meter) reserve(limit, requestBytes int64) (expected int64, allowed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.settled.L == nil {
		m.settled.L = &m.mu
	}
	for limit > 0 {
		expected = m.expect(requestBytes)
		fits := !m.exhausted && m.usage.Tokens()+m.reserved+expected <= limit
		if m.running == 0 && !fits {
			m.exhausted = true
			return 0, false
		}
		if m.running == 0 || fits && m.usage.ModelCalls > 0 {
			break
		}
		m.settled.Wait()
	}
	m.running, m.reserved = m.running+1, m.reserved+expected
	return expected, true
}

// expect takes a call to cost as much as any so far, and more if its request is longer. Replies vary, so they count double.
func (m *Meter) expect(requestBytes int64) int64 {
	if m.mostInput == 0 {
		return requestBytes / bytesPerToken
	}
	growth := max(1, float64(requestBytes)/float64(max(m.itsBytes, 1)))
	return int64(float64(m.mostInput)*growth) + 2*m.mostOutput
}

func (m *Meter) settle(expected, requestBytes int64, cost api.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage, m.running, m.reserved = m.usage.Plus(cost), m.running-1, m.reserved-expected
	if cost.InputTokens > 0 && (cost.InputTokens > m.mostInput || cost.InputTokens == m.mostInput && requestBytes > m.itsBytes) {
		m.mostInput, m.itsBytes = cost.InputTokens, requestBytes
	}
	m.mostOutput = max(m.mostOutput, cost.OutputTokens)
	m.settled.Broadcast()
}

// costOf completes the tokens that were hidden from the agent with those in its reply.
func costOf(c *call.Call, reply call.Reply, cost api.Usage) api.Usage {
	if reply.Effect == call.NotRun {
		return api.Usage{}
	}
	cost.ModelCalls = 1
	wasAccepted := reply.Status < http.StatusMultipleChoices || c.Agent.(*exchange).started
	if reply.Source == call.Mocked || !wasAccepted {
		return cost
	}
	if wire.IsEventStream(reply.Header) {
		for event := range api.Events(reply.Body) {
			cost.ReadTokens(event.Data)
		}
	} else {
		cost.ReadTokens(reply.Body)
	}
	if cost.Tokens() > 0 || reply.Effect == call.Failed {
		return cost
	}
	said := api.Read(reply.Header, reply.Body)
	size := len(said.Text)
	for _, toolCall := range said.ToolCalls {
		size += len(toolCall.Name) + len(toolCall.Arguments)
	}
	cost.EstimatedCalls, cost.InputTokens, cost.OutputTokens = 1, int64(len(c.Body)/bytesPerToken), int64(size/bytesPerToken)
	return cost
}
