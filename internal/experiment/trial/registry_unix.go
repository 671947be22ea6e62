//go:build unix

package trial

import (
	"fmt"
	"os"
	"syscall"
)

// registryDir refuses a folder that another user could write to, since an entry
// leads to a config, and a config names commands.
func registryDir(create bool) (dir string, usable bool) {
	dir = fmt.Sprintf("/tmp/toolfault-trials-%d", os.Geteuid())
	if create {
		_ = os.Mkdir(dir, 0o700)
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return dir, ok && int(stat.Uid) == os.Geteuid() && info.IsDir() && info.Mode().Perm() == 0o700
}
