// Package shim relays MCP between an agent and a server. Calls pass through
// the fault engine and into the ledger; every other message passes as it came.
//
// A front (stdio or HTTP) reads the agent's messages and hands each to a
// relay, with an exchange as the way back. The relay sends it to an upstream
// (a process, streamable HTTP or HTTP+SSE), calls by way of the chain.
package shim

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/faults"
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
	Intercept func(next call.Stage) call.Stage
}

// settings is what an upstream needs beside its Server.
type settings struct {
	limit  int
	stderr io.Writer
	run    *ledger.Run

	mu          sync.Mutex
	lastWarning string
}

func newSettings(limit int, stderr io.Writer) *settings {
	if limit <= 0 {
		limit = DefaultMaxMessageSize
	}
	if stderr == nil {
		stderr = io.Discard
	}
	return &settings{limit: limit, stderr: stderr}
}

// warn prints a line on stderr, unless it would repeat the last one.
func (s *settings) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	s.mu.Lock()
	defer s.mu.Unlock()
	if warning != s.lastWarning {
		s.lastWarning = warning
		fmt.Fprintln(s.stderr, "toolfault:", warning)
	}
}
