// Package shim relays MCP between an agent and a server. Calls pass through
// the fault engine and into the ledger; every other message passes as it came.
//
// A front (stdio or HTTP) reads the agent's messages and hands each to a
// relay, with an exchange as the way back. The relay passes calls through the
// chain of stages, and sends everything on over a connection to the server.
package shim

import (
	"context"
	"io"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
	"github.com/toolfault/toolfault/ledger"
)

// A Server is an MCP server and the way to reach it: Command, URL or Offline.
type Server struct {
	// Name is the server's name in the ledger and in scenarios.
	Name string

	Command []string
	// Env holds KEY=VALUE pairs that the command gets on top of the shim's own.
	Env []string
	Dir string

	URL string
	// Transport is "http", "sse", or "" to find out.
	Transport string
	// Header outranks the agent's own headers. It goes to the URL's origin only.
	Header http.Header
	// Authorize, if set, adds credentials to each request to that origin.
	Authorize func(ctx context.Context, header http.Header) error

	// Offline, if set, takes the place of both. It returns the stage that answers
	// each request inside the shim, given the run, which is nil for Dial.
	Offline func(*ledger.Run) call.Stage

	// Tools overrides what the server says of its tools.
	Tools map[string]discover.Override
	// AlwaysList has the shim ask for the tools itself at the first call to one that it
	// hasn't seen listed. It is for an agent that listed them before the run began.
	AlwaysList bool
	// Guards names the guards that stand between the agent and the faults, such as "idempotency_key".
	Guards []string
	// Fallback is nil for a server with no secondary.
	Fallback *Fallback
}

// A Fallback is a secondary server and the rules for turning to it. The
// secondary's own Fallback is not used.
type Fallback struct {
	Server Server
	Rules  fallback.Rules
}

// DefaultMaxMessageSize is the limit on one message unless Options set another.
const DefaultMaxMessageSize = 64 << 20

// Options hold what all servers behind one shim share.
type Options struct {
	// Run is the ledger. It is required.
	Run *ledger.Run
	// Faults is nil for a shim that only records.
	Faults         *faults.Engine
	MaxMessageSize int
	// Stderr takes the shim's warnings and the server's own stderr. It must be
	// safe for concurrent use; nil discards.
	Stderr io.Writer
	// Intercept, if set, puts a stage of the caller's in front of the faults. It
	// gets each call once that is on record, and its context also ends with the shim.
	//
	// The stage may pass on a copy of the call, with its Agent or Journal wrapped,
	// and any context. One that is not derived from its own keeps the agent's
	// cancellation from the server, but still ends with the shim. A call whose
	// Journal is call.Unattended is the stage's own, and is not recorded.
	Intercept func(next call.Stage) call.Stage
}

// upstream returns the part of s that says how to reach it.
func (s Server) upstream() upstream.Server {
	return upstream.Server{
		Name: s.Name, Command: s.Command, Env: s.Env, Dir: s.Dir,
		URL: s.URL, Transport: s.Transport, Header: s.Header, Authorize: s.Authorize,
		Offline: s.Offline, Tools: s.Tools,
	}
}

func newSettings(limit int, stderr io.Writer, run *ledger.Run) *upstream.Settings {
	if limit <= 0 {
		limit = DefaultMaxMessageSize
	}
	if stderr == nil {
		stderr = io.Discard
	}
	return &upstream.Settings{Limit: limit, Stderr: stderr, Run: run}
}
