package shim

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// exitGrace is how long a server has to exit once its input is closed. With
// the half second between TERM and KILL it stays inside the two seconds that
// clients give the shim.
const exitGrace = 1200 * time.Millisecond

// A process is the channel to a stdio server.
type process struct {
	*proc.Process
	name  string
	lines *wire.LineReader
	// writing keeps lines whole.
	writing sync.Mutex
}

func startProcess(server Server, s *settings) (*process, error) {
	child, err := proc.Start(proc.Spec{Command: server.Command, Env: server.Env, Dir: server.Dir, Stderr: s.stderr})
	if err != nil {
		return nil, fmt.Errorf("server %q did not start: %w", server.Name, err)
	}
	return &process{Process: child, name: server.Name, lines: wire.NewLineReader(child.Stdout, s.limit)}, nil
}

func (p *process) read() ([]byte, error) {
	line, err := p.lines.Next()
	if isTooLarge(err) {
		return nil, err
	}
	// Half a message from a dying server would leave the agent waiting.
	if err == nil && (bytes.HasSuffix(line, []byte("\n")) || !wire.Parse(line).IsResponse() || rawjson.Valid(wire.Trim(line))) {
		return line, nil
	}
	p.close()
	_ = p.Stdout.Close()
	return nil, &exitedError{p.name, p.Describe()}
}

// An exitedError says that a server's process has ended, and how.
type exitedError struct{ server, how string }

func (e *exitedError) Error() string { return fmt.Sprintf("server %q %s", e.server, e.how) }

func (p *process) write(_ context.Context, c *call.Call) (call.Reply, bool) {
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
	return unanswered(c.ID, effect, err), false
}

func (p *process) close() { p.Stop(exitGrace) }
