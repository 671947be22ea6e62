//go:build unix

package fileio

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWriteKeepsLinksAndModesAndLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "report.html"), filepath.Join(dir, "link")
	if err := os.Symlink(file, link); err != nil {
		t.Fatal(err)
	}
	for i, path := range []string{file, link, os.DevNull} {
		if err := Write(path, []byte(filepath.Base(path)), []os.FileMode{0o600, 0o644, 0o644}[i]); err != nil {
			t.Fatal(err)
		}
	}
	content, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	if entries, _ := os.ReadDir(dir); string(content) != "link" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("the file has %q and mode %v, among %v", content, info.Mode(), entries)
	}
}
