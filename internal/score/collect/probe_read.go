package collect

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/shim"
)

const (
	probeTimeout = time.Minute
	// maxProbeValue bounds the memory of a check, which holds a value at many times its size.
	maxProbeValue = 16 << 20
)

// readProbeValues returns each probe's value by name. It reads them in order, and stops at
// the first that fails. Commands get env on top of our own environment.
func readProbeValues(ctx context.Context, probes []config.Probe, server func(name string) (shim.Server, error), env []string) (map[string]json.RawMessage, error) {
	// A connection lasts as long as the context that it was made with.
	session, end := context.WithCancelCause(ctx)
	defer end(nil)
	tools := toolReader{server: server}
	defer tools.close()

	values := make(map[string]json.RawMessage, len(probes))
	for _, p := range probes {
		timer := time.AfterFunc(probeTimeout, func() { end(fmt.Errorf("no answer within %v", probeTimeout)) })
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
