package check

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/mock"
)

// checkRegistry reads the file that an AgentBreak project's MCP mock serves.
func (v *Validation) checkRegistry(cfg *config.Config) {
	if !servesRegistry(cfg) {
		return
	}
	path := filepath.Clean(cfg.AgentBreak.Registry)
	if _, err := os.Stat(path); err != nil {
		v.Warnings = append(v.Warnings, config.Problem{File: cfg.File(), Line: 1, Message: MissingRegistry(cfg)})
	} else if _, err := mock.Load(path); err != nil {
		v.Problems = append(v.Problems, config.Problem{File: path, Line: 1, Message: err.Error()})
	}
}

func servesRegistry(cfg *config.Config) bool {
	return cfg.AgentBreak != nil && len(cfg.Servers) > 0 && cfg.Servers[0].Mock != ""
}

// MissingRegistry says what to do if an AgentBreak project's MCP mock has nothing to serve, and is otherwise empty.
func MissingRegistry(cfg *config.Config) string {
	if !servesRegistry(cfg) {
		return ""
	}
	if _, err := os.Stat(cfg.AgentBreak.Registry); err == nil {
		return ""
	}
	return fmt.Sprintf("the MCP mock needs %s; set mcp.upstream_url in %s and run 'toolfault inspect'", cfg.AgentBreak.Registry, cfg.File())
}
