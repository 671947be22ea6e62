package judge

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/probe"
	"github.com/toolfault/toolfault/internal/servers"
	"github.com/toolfault/toolfault/shim"
)

// ReadProbes reads the config's probes, for the trial or run in dir.
func ReadProbes(ctx context.Context, cfg *config.Config, dir string, env []string, stderr io.Writer) (map[string]json.RawMessage, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	probes := slices.Clone(cfg.Probes)
	for i := range probes {
		probes[i].Command = servers.Expand(probes[i].Command, strings.NewReplacer(servers.TrialDir, dir))
	}
	return probe.Read(ctx, probes, func(name string) (shim.Server, error) {
		entry, err := cfg.Server(name, os.LookupEnv)
		if err != nil {
			return shim.Server{}, err
		}
		server, err := new(servers.Resolver).Alone(entry)
		return servers.InDir(server, dir), err
	}, env, stderr)
}
