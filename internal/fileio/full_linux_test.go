package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for a full disk.
func TestAWriteThatIsCutShortLeavesNothingBehind(t *testing.T) {
	large := []byte(strings.Repeat("a", 2<<20))
	for cut, content := range map[string][2][]byte{"the new file": {[]byte("one"), large}, "the backup": {large, []byte("one")}} {
		dir := t.TempDir()
		path := filepath.Join(dir, "mcp.json")
		must(t, Create(path, content[0]))

		var usual syscall.Rlimit
		must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
		_, replacing := Replace(path, content[0], content[1])
		creating := Create(filepath.Join(dir, "new"), large)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

		if replacing == nil || replacing.Error() != path+" is unchanged: file too large" || creating == nil {
			t.Errorf("%s: got %v and %v", cut, replacing, creating)
		}
		must(t, checkContent(path, content[0]))
		if left, _ := os.ReadDir(dir); len(left) != 1 {
			t.Errorf("%s: the folder holds %v", cut, left)
		}
	}
}
