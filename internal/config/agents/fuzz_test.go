package agents

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/toolfault/toolfault/internal/config/edit"
)

// FuzzRegister checks that no config is damaged, and that what register did, unregister undoes exactly.
func FuzzRegister(f *testing.F) {
	extensions := []string{".json", ".jsonc", ".toml", ".yaml"}
	for _, path := range must(filepath.Glob("../../../testdata/agent-configs/[a-z]*.*")) {
		data, format := must(os.ReadFile(path)), uint8(slices.Index(extensions, filepath.Ext(path)))
		f.Add(format, data)
		f.Add(format, must(Register(path, nil, testShim())).After)
	}
	f.Add(uint8(0), []byte(`{"mcpServers":{"a":{"command":"b c"},"d":{"url":"http://e","headers":{"F":"g"}}}}`))
	f.Add(uint8(0), []byte(`{"mcpServers":{"a":{"command":"toolfault","args":["wrap","--undo","words=2,no-args","--","b"]}}}`))
	f.Add(uint8(2), []byte("[mcp_servers.a]\nurl='http://b'\nbearer_token_env_var='C'"))
	f.Add(uint8(3), []byte("extensions:\n a:\n  cmd: b\n  args:\n  - c\n d: {uri: 'http://e'}"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, format uint8, data []byte) {
		path := write(t, filepath.Join(dir, "config"+extensions[int(format)%len(extensions)]), string(data))
		taken, err := Unregister(path, nil)
		if err != nil {
			return
		}
		registered := must(Register(path, nil, testShim()))
		for _, c := range []*Change{taken, registered} {
			if _, err := edit.Parse(path, c.After); err != nil {
				t.Fatalf("%v in %q", err, c.After)
			}
			_, _ = c.Diff() // it may refuse, but not panic
		}
		if slices.ContainsFunc(taken.Outcomes, func(o Outcome) bool { return o.Status != Unchanged }) {
			return // it ran the shim to begin with
		}
		saved(t, registered)
		if undone := must(Unregister(path, nil)); !bytes.Equal(undone.After, data) {
			t.Fatalf("registered %q\nundone %q", registered.After, undone.After)
		}
	})
}
