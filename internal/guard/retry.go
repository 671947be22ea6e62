package guard

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

const (
	maxRetries = 3
	firstPause = 50 * time.Millisecond
	// maxRetryWait is half of what the official clients wait. If the server asks for more, the agent gets its error.
	maxRetryWait = 30 * time.Second
)

// retry tries a call again where that can't do anything twice.
func retry(e *Env, next guard) guard {
	return func(ctx context.Context, c *call.Call) answer {
		c.Agent.Withhold()
		deadline := e.Now().Add(maxRetryWait)
		a := next(ctx, c)
		for retries := 0; retries < maxRetries && isWorthRetrying(c, a); retries++ {
			pause := max(firstPause<<retries, evidence.RetryAfter(a.shown))
			if e.Now().Add(pause).After(deadline) {
				break
			}
			c.Agent.Yield()
			if e.Sleep(ctx, pause); ctx.Err() != nil {
				return answer{Reply: call.Reply{Ending: call.Silent, Effect: a.Effect}, outcome: unanswered}
			}
			note(c, Retry, call.Retried)
			effect := a.Effect
			a = next(ctx, anotherTry(c))
			a.Body, a.Effect = wire.WithID(a.Body, c.ID), intent.StrongerEffect(effect, a.Effect)
		}
		return a
	}
}

func isWorthRetrying(c *call.Call, a answer) bool {
	switch {
	case c.Agent.Engaged():
		return false
	case a.outcome == turnedAway:
		return true
	case !c.Tool.DeclaredRead:
		return false
	}
	return a.outcome == unknown || a.outcome == refused && evidence.Mentions(evidence.Text(a.shown), "try again", "retry after", "temporar", "unavailable")
}

// anotherTry gives a call a new id, since a session may use each only once. A call
// that may take several requests keeps its own, by which those are joined.
func anotherTry(c *call.Call) *call.Call {
	again := *c
	again.Guard = Retry
	if !c.Stateless && rawjson.Field(wire.Parse(c.Body).Params, "task") == nil {
		again.ID = wire.OwnID(c.ID, rand.IntN)
		again.Body = wire.WithID(c.Body, again.ID)
	}
	return &again
}
