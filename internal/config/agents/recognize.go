package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/fileio"
)

// HasDataExtension reports whether path is named like a config file.
func HasDataExtension(path string) bool {
	return slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// IsToolfaultConfig recognizes a toolfault config even when it has mistakes. A JSON
// key "servers" is not enough, since VS Code's config has it too.
func IsToolfaultConfig(path string) bool {
	if name := filepath.Base(path); strings.HasPrefix(name, "toolfault.") || strings.HasPrefix(name, "application.y") {
		return true
	}
	text := "\n" + configFileText(path)
	keys := []string{"\nservers:", "\nscenarios:", "\npreset", `"scenarios":`, `"preset":`}
	return slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(text, key) })
}

// IsClientConfig reports whether path is an agent's MCP config with at least one server.
func IsClientConfig(path string) bool {
	if configFileText(path) == "" || IsToolfaultConfig(path) {
		return false
	}
	entries, err := Servers(path, os.LookupEnv)
	return err == nil && len(entries) > 0
}

// configFileText returns a file's text, or "" for a program, a pipe or anything else that is no config.
func configFileText(path string) string {
	const maxSize = 4 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize && !HasDataExtension(path) {
		return ""
	}
	data, _ := fileio.Read(path, edit.MaxMiB) // a read error is reported when the file is loaded
	text, _ := fileio.DecodeText(data)
	return text
}
