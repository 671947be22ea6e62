package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestLicencesAreThoseOfWhatIsLinked(t *testing.T) {
	folder := t.TempDir()
	if err := run([]string{runtime.GOOS, runtime.GOARCH, folder}); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"go/LICENSE": true, "github.com/spf13/cobra/LICENSE.txt": true, "gopkg.in/yaml.v3/NOTICE": true,
		"pgregory.net/rapid/LICENSE": false, // only tests use it
	} {
		if content, _ := os.ReadFile(filepath.Join(folder, name)); len(content) > 0 != want {
			t.Errorf("has %s: want %v", name, want)
		}
	}
	empty := t.TempDir()
	if _, err := licencesOf("example.com/bare", empty, empty); err == nil {
		t.Error("a module with no licence passes")
	}
}
