// Package agentbreak serves AgentBreak's projects: it finds their files, and answers
// its routes and keeps its scorecards.
package agentbreak

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
)

// Folder holds an AgentBreak project's files.
const Folder = ".agentbreak"

// IsProject reports whether the working directory has AgentBreak's folder and no config of ours.
func IsProject() bool {
	for _, ours := range []string{"toolfault.yaml", "toolfault.yml"} {
		if _, err := os.Lstat(ours); err == nil {
			return false
		}
	}
	info, err := os.Stat(Folder)
	return err == nil && info.IsDir()
}

// Load reads the project that the given paths name, with the usual files for those left empty.
// It returns nil if the config in force is not AgentBreak's.
func Load(given config.AgentBreakFiles) (*config.Config, error) {
	if given.Application == "" && IsProject() || config.IsAgentBreak(given.Application) {
		given.Application = cmp.Or(given.Application, filepath.Join(Folder, "application.yaml"))
		given.Scenarios = cmp.Or(given.Scenarios, filepath.Join(Folder, "scenarios.yaml"))
		given.Registry = cmp.Or(given.Registry, filepath.Join(Folder, "registry.json"))
		return config.LoadAgentBreak(given, os.Getenv)
	}
	if given.Scenarios == "" && given.Registry == "" {
		return nil, nil
	}
	if _, err := os.Stat(given.Application); err != nil && given.Application != "" {
		return nil, fmt.Errorf("--config: %w", err)
	}
	return nil, errors.New("--scenarios and --registry go with AgentBreak's application.yaml; name it with --config")
}

// Address returns where the project asks to listen. With no token a wildcard host
// becomes loopback, and the warning says so.
func Address(project *config.AgentBreak, hasToken bool) (address, warning string) {
	const loopback, defaultPort = "127.0.0.1", 5005
	host := cmp.Or(strings.Trim(project.Host, "[]"), loopback)
	if net.ParseIP(host).IsUnspecified() && !hasToken {
		warning = fmt.Sprintf("%s has host %s, which needs a token, so only this machine is served; to serve others, set TOOLFAULT_TOKEN", project.Application, host)
		host = loopback
	}
	return net.JoinHostPort(host, strconv.FormatInt(*cmp.Or(project.Port, new(int64(defaultPort))), 10)), warning
}

// WriteRegistry saves a server's lists as a registry.json. Each item is the server's own object.
func WriteRegistry(path string, offer *discover.Offer) error {
	listed := func(items []json.RawMessage) []json.RawMessage { return append([]json.RawMessage{}, items...) }
	text, err := json.MarshalIndent(struct {
		Version   int               `json:"version"`
		Tools     []json.RawMessage `json:"tools"`
		Resources []json.RawMessage `json:"resources"`
		Prompts   []json.RawMessage `json:"prompts"`
	}{1, listed(offer.Tools), listed(offer.Resources), listed(offer.Prompts)}, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return fmt.Errorf("can't write the registry: %w", err)
	}
	return fileio.Write(path, append(text, '\n'), 0o666)
}
