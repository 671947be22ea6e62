//go:build unix

package fileio

import (
	"io/fs"
	"os"
	"syscall"
)

func copyOwner(file *os.File, like fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	have, haveKnown := info.Sys().(*syscall.Stat_t)
	want, wantKnown := like.Sys().(*syscall.Stat_t)
	// Some file systems refuse even a change that changes nothing.
	if !haveKnown || !wantKnown || have.Uid == want.Uid && have.Gid == want.Gid {
		return nil
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}
