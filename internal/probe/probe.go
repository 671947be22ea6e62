// Package probe reads the state of record, with no fault in the way.
package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/toolfault/toolfault/shim"
)

// A Probe has either a Server and Tool, or a Command.
type Probe struct {
	Name, Server, Tool string
	Arguments          json.RawMessage
	Command            []string
	// Dir is where Command runs.
	Dir string
}

const (
	patience = time.Minute
	// largestValue bounds the memory of a check, which holds a value at many times its size.
	largestValue = 16 << 20
)

// Read returns each probe's value by name. It reads them in order, and stops at
// the first that fails. Commands get env on top of our own environment.
func Read(ctx context.Context, probes []Probe, server func(name string) (shim.Server, error), env []string) (map[string]json.RawMessage, error) {
	// A connection lasts as long as the context that it was made with.
	session, end := context.WithCancelCause(ctx)
	defer end(nil)
	tools := toolReader{server: server}
	defer tools.close()

	values := make(map[string]json.RawMessage, len(probes))
	for _, p := range probes {
		timer := time.AfterFunc(patience, func() { end(fmt.Errorf("no answer within %v", patience)) })
		var err error
		if len(p.Command) > 0 {
			values[p.Name], err = readCommand(session, p, env)
		} else {
			values[p.Name], err = tools.read(session, p)
		}
		timer.Stop()
		if err != nil {
			return nil, fmt.Errorf("probe %q: %w", p.Name, err)
		}
	}
	return values, nil
}
