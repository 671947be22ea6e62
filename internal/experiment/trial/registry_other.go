//go:build !unix

package trial

import (
	"os"
	"path/filepath"
)

// registryDir is in the user's own temporary folder, which clients do pass on here.
func registryDir(create bool) (dir string, usable bool) {
	dir = filepath.Join(os.TempDir(), "toolfault-trials")
	return dir, !create || os.MkdirAll(dir, 0o700) == nil
}
