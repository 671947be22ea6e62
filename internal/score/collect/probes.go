package collect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/replay"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/proxy/stub"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// ErrProbeMissed is the error for a probe that a recording can't answer.
var ErrProbeMissed = errors.New(replay.MissText)

// ProbeOptions describe the trial or run for which probes are read.
type ProbeOptions struct {
	Dir, Task string
	Env       []string
	// Run knows the writes that replayed servers have taken. It is nil outside a trial.
	Run *ledger.Run
}

// ReadProbes reads the config's probes. With ErrProbeMissed it still returns
// those that could be read.
func ReadProbes(ctx context.Context, cfg *config.Config, opts ProbeOptions) (values map[string]json.RawMessage, missErr error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	resolver := &servers.Resolver{Task: opts.Task}
	connect := func(name string) (shim.Server, error) {
		server, err := resolver.Named(cfg, name)
		if open := server.Offline; open != nil {
			server.Offline = func(*ledger.Run) call.Stage { return open(opts.Run) }
		}
		return servers.InDir(server, dir), err
	}

	values = map[string]json.RawMessage{}
	var live []config.Probe
	for _, p := range cfg.Probes {
		p.Command = servers.Expand(p.Command, strings.NewReplacer(servers.TrialDir, dir))
		value, isReplayed, err := recordedValue(cfg, resolver, p, opts.Run)
		switch {
		case err != nil:
			return nil, err
		case !isReplayed:
			live = append(live, p)
			continue
		case value == nil && p.Tool != "":
			// The agent may have made the same read itself.
			read, _ := readProbeValues(ctx, []config.Probe{p}, connect, nil)
			value = read[p.Name]
		}
		if value != nil {
			values[p.Name] = value
		} else {
			missErr = fmt.Errorf("%w: the probe %q was not recorded after these writes", ErrProbeMissed, p.Name)
		}
	}
	read, err := readProbeValues(ctx, live, connect, opts.Env)
	if err != nil {
		return nil, err
	}
	maps.Copy(values, read)
	return values, missErr
}

// recordedValue returns the value that a probe had in a recording, after the writes
// that have been replayed. A command may read any server's state, so its value is
// used only if the writes to every server are the same as in the recording.
func recordedValue(cfg *config.Config, resolver *servers.Resolver, p config.Probe, run *ledger.Run) (_ json.RawMessage, isReplayed bool, err error) {
	var entry config.Server
	for _, s := range cfg.Servers {
		if s.Replay != "" && (s.Name == p.Server || p.Tool == "" && len(cfg.Servers) == 1) {
			if entry, err = cfg.Server(s.Name, os.LookupEnv); err != nil {
				return nil, false, err
			}
		}
	}
	recording, err := resolver.Recording(cfg, entry)
	if recording == nil || err != nil {
		return nil, false, err
	}
	var compared []string
	if p.Tool != "" {
		name, err := servers.RecordedAs(recording, cfg, p.Server)
		if err != nil {
			return nil, true, err
		}
		compared = []string{name}
	}
	atStart, atEndOf, err := recording.Unchanged(stub.StateOf(run), compared...)
	stored := func(path string, moment Moment) json.RawMessage {
		values, _ := LoadProbes(path, moment) // a file of records has none
		return values[p.Name]
	}
	if value := stored(recording.Path(), Before); atStart && value != nil {
		return value, true, nil
	}
	for _, path := range atEndOf {
		if value := stored(path, After); value != nil {
			return value, true, nil
		}
	}
	return nil, true, err
}
