package faults

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/runstate"
)

const sessionExpiredKind, tokenExpiredKind = "session_expired", "token_expired"

// An expiry is stored under the key of a session or a credential.
type expiry struct {
	Scenario string `json:"scenario"`
	// Until is zero for a session.
	Until time.Time `json:"until,omitzero"`
}

func storedExpiry(state State, key string) runstate.Versioned[*expiry] {
	return runstate.Versioned[*expiry]{Store: state, Key: key, Name: "expiry", Version: 1}
}

func sessionExpired(ctx context.Context, f *firing) call.Reply {
	state, key := sessionPlace(f.call, f.state, f.ownState)
	switch {
	case f.call.Stateless:
		return f.decline(ctx, "this agent speaks a revision of MCP that has no sessions; try token_expired or disconnect")
	case key == "":
		return f.decline(ctx, "the call came in no session; try token_expired or disconnect")
	}
	return f.expire(ctx, state, key, time.Time{})
}

func tokenExpired(ctx context.Context, f *firing) call.Reply {
	return f.expire(ctx, f.state, credentialKey(f.call), f.now().Add(time.Duration(f.limitMS)*time.Millisecond))
}

func (f *firing) expire(ctx context.Context, state State, key string, until time.Time) call.Reply {
	if f.hasHadItsTurn() {
		return f.next.RoundTrip(ctx, f.call)
	}
	if err := storedExpiry(state, key).Update(func(*expiry) *expiry { return &expiry{f.scenario, until} }); err != nil {
		return stateFailure(f.call, err)
	}
	return f.refuseExpired(ctx)
}

// sessionPlace returns where the expiry of the call's session is stored, or "" if it has none.
// On stdio the session is the process's own, and lasts until the agent's next handshake.
func sessionPlace(c *call.Call, shared, own State) (_ State, key string) {
	switch {
	case c.Stateless:
	case c.Header == nil:
		return own, fmt.Sprintf("session %q", c.Server)
	case exchange.SessionOf(c.Header) != "":
		return shared, fmt.Sprintf("session %q %q", c.Server, exchange.SessionOf(c.Header))
	}
	return nil, ""
}

func credentialKey(c *call.Call) string {
	credentials := fmt.Sprintf("%q %q", c.Header.Get("Authorization"), c.Header.Get("X-Api-Key"))
	return fmt.Sprintf("credential %q %s", c.Server, runstate.Digest(credentials))
}

func (f *firing) refuseExpired(ctx context.Context) call.Reply {
	f.as = asHTTP
	if f.kind == sessionExpiredKind {
		return f.fail(ctx, failure{text: "Session not found", code: wire.InternalError, status: http.StatusNotFound}, call.NotRun)
	}
	reply := f.fail(ctx, failure{text: "The access token has expired", code: wire.InternalError, status: http.StatusUnauthorized}, call.NotRun)
	reply.Header.Set("WWW-Authenticate", `Bearer error="invalid_token", error_description="The access token has expired"`)
	return reply
}

// refuseIfExpired refuses any message that comes with an expired credential, or in an expired session.
func (e *Engine) refuseIfExpired(ctx context.Context, c *call.Call) (reply call.Reply, refused bool) {
	// On stdio a message with no id can't be refused, only lost.
	if !e.has(sessionExpiredKind, tokenExpiredKind) || c.Target == call.LLMChat || c.Header == nil && c.ID == nil && !call.IsCall(c.Method) {
		return reply, false
	}
	if found, err := storedExpiry(e.options.State, credentialKey(c)).Get(); err != nil {
		return stateFailure(c, err), true
	} else if found != nil && e.options.Now().Before(found.Until) {
		return altered(e.refiring(found.Scenario, tokenExpiredKind, c).refuseExpired(ctx)), true
	}
	state, key := sessionPlace(c, e.options.State, e.ownState)
	if key == "" {
		return reply, false
	}
	if c.Method == exchange.MethodInitialize {
		if c.Header == nil {
			_ = runstate.Set(state, key, nil) // it is in memory
		}
		return reply, false
	}
	if found, err := storedExpiry(state, key).Get(); err != nil {
		return stateFailure(c, err), true
	} else if found != nil {
		return altered(e.refiring(found.Scenario, sessionExpiredKind, c).refuseExpired(ctx)), true
	}
	return reply, false
}
