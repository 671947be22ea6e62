package servers

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/mock"
	"github.com/toolfault/toolfault/internal/proxy/replay"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// Offered names the servers that an agent gets: the config's, else the recording's.
func (r *Resolver) Offered(cfg *config.Config) ([]string, error) {
	if cfg.Replay == "" || len(cfg.Servers) > 0 {
		return cfg.Offered(), nil
	}
	recording, err := r.Recording(cfg, config.Server{})
	if err != nil {
		return nil, err
	}
	names := recording.Servers()
	for i := range names {
		names[i] = cmp.Or(names[i], replay.Unnamed)
	}
	return names, nil
}

// All returns the servers that an agent gets.
func (r *Resolver) All(cfg *config.Config) (all []shim.Server, err error) {
	names, err := r.Offered(cfg)
	for _, name := range names {
		server, err := r.Named(cfg, name)
		if err != nil {
			return nil, err
		}
		all = append(all, server)
	}
	return all, err
}

// Recording returns the recording that replaces an entry's server, or nil.
func (r *Resolver) Recording(cfg *config.Config, entry config.Server) (*replay.Recording, error) {
	source := cmp.Or(cfg.Replay, entry.Replay)
	if source == "" || r.recordings[source] != nil {
		return r.recordings[source], nil
	}
	recording, err := replay.Load(source, cfg.Dir, r.Task)
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	if r.recordings == nil {
		r.recordings = map[string]*replay.Recording{}
	}
	r.recordings[source] = recording
	return recording, nil
}

// RecordedAs returns the name in the recording of the server called name. A lone
// server may have had any name. Among several, one that the recording lacks
// keeps its own, so that its calls miss and are not answered by another.
func RecordedAs(recording *replay.Recording, cfg *config.Config, name string) (string, error) {
	standsForUnnamed := name == replay.Unnamed && slices.Contains(recording.Servers(), "")
	if !standsForUnnamed && len(cfg.Servers) > 1 && slices.ContainsFunc(cfg.Servers, func(s config.Server) bool { return slices.Contains(recording.Servers(), s.Name) }) {
		return name, nil
	}
	return recording.Choose(name)
}

// offline returns the constructor of the stage that replays or mocks an entry's
// server, or nil if the server is real.
func (r *Resolver) offline(cfg *config.Config, entry config.Server) (func(*ledger.Run) call.Stage, error) {
	recording, err := r.Recording(cfg, entry)
	switch {
	case err != nil:
		return nil, err
	case recording == nil && entry.Mock == "":
		return nil, nil
	case recording == nil:
		description, err := mock.Load(entry.Mock)
		return func(run *ledger.Run) call.Stage { return description.Serve(entry.Name, run) }, err
	}
	recorded, err := RecordedAs(recording, cfg, entry.Name)
	if err != nil {
		return nil, err
	}
	redactor, err := cfg.Redactor()
	return func(run *ledger.Run) call.Stage { return recording.Play(recorded, run, redactor) }, err
}
