package upstream

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// ExitGrace is how long a server has to exit once its input is closed. With
// the half second between TERM and KILL it stays inside the two seconds that
// clients give the shim.
const ExitGrace = 1200 * time.Millisecond

// A process is the channel to a stdio server.
type process struct {
	*proc.Process
	name  string
	lines *wire.LineReader
	// writing keeps lines whole.
	writing sync.Mutex
}

func startProcess(server Server, s *Settings) (*process, error) {
	child, err := proc.Start(proc.Spec{Command: server.Command, Env: server.Env, Dir: server.Dir, Stderr: s.Stderr})
	if err != nil {
		return nil, fmt.Errorf("server %q did not start: %w", server.Name, err)
	}
	return &process{Process: child, name: server.Name, lines: wire.NewLineReader(child.Stdout, s.Limit)}, nil
}

func (p *process) Read() ([]byte, error) {
	line, err := p.lines.Next()
	if exchange.IsTooLarge(err) {
		return nil, err
	}
	// A response that was cut off by the exit is dropped, so that its request gets an
	// error instead.
	if err == nil && (bytes.HasSuffix(line, []byte("\n")) || !wire.Parse(line).IsResponse() || rawjson.Valid(wire.Trim(line))) {
		return line, nil
	}
	p.Close()
	_ = p.Stdout.Close()
	return nil, &exitedError{p.name, p.Describe()}
}

// An exitedError says that a server's process has ended, and how.
type exitedError struct{ server, how string }

// IsExit reports whether err says that a server's process has ended.
func IsExit(err error) bool {
	_, is := errors.AsType[*exitedError](err)
	return is
}

func (e *exitedError) Error() string { return fmt.Sprintf("server %q %s", e.server, e.how) }

func (p *process) Write(c *call.Call) (call.Reply, bool) {
	p.writing.Lock()
	written, err := p.Stdin.Write(wire.Line(c.Body))
	p.writing.Unlock()
	if err == nil {
		return call.Reply{}, true
	}
	effect := call.NotRun
	if written > 0 {
		effect = call.Unknown
	}
	select {
	case <-p.Done():
		err = &exitedError{p.name, p.Describe()}
	case <-time.After(100 * time.Millisecond):
		err = fmt.Errorf("server %q no longer reads its input", p.name)
	}
	return exchange.Unanswered(c.ID, effect, err), false
}

func (p *process) Close() { p.Stop(ExitGrace) }
