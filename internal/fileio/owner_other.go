//go:build !unix

package fileio

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do where a new file takes its access rules from its folder.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
