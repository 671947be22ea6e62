package trial

import (
	"path/filepath"

	"github.com/toolfault/toolfault/internal/fileio"
)

type mcpConfig struct {
	Servers map[string]mcpEntry `json:"mcpServers"`
}

type mcpEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

// writeMCPConfig lists the servers as stdio entries. Their variables come by the Handover.
func (t *trial) writeMCPConfig() error {
	file := mcpConfig{Servers: map[string]mcpEntry{}}
	for _, server := range t.servers {
		args := []string{"wrap", "--trial", t.Dir, "--server", server.Name}
		file.Servers[server.Name] = mcpEntry{Command: t.program, Args: args, Env: map[string]string{}}
	}
	return fileio.WriteJSON(filepath.Join(t.ledgerDir, mcpFile), file)
}
