package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestBuiltByGoRun(t *testing.T) {
	for path, want := range map[string]bool{
		"/tmp/go-build12/b001/exe/toolfault":                     true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/toolfault": true,
		"/opt/go-build/bin/toolfault":                            false,
	} {
		if builtByGoRun(filepath.FromSlash(path)) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
