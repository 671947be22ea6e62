package fileio

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Write is os.WriteFile, except that a failure, such as a full disk, leaves the
// earlier file as it was, or none if there was none.
func Write(path string, data []byte, mode fs.FileMode) error {
	if err := write(path, data, mode); err != nil {
		return fmt.Errorf("can't write %s: %w", path, Explain(err))
	}
	return nil
}

func write(path string, data []byte, mode fs.FileMode) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return writeByRename(path, data, mode, nil)
	}
	target, err := filepath.EvalSymlinks(path)
	info, _ := os.Stat(target)
	// /dev/stdout may lead to a regular file. A rename would hide the output from
	// the process that has it open.
	if err != nil || info == nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return os.WriteFile(path, data, mode)
	}
	original, err := statWritable(target)
	if err != nil {
		return err
	}
	err = writeByRename(target, data, 0o600, original)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) {
		// Some files can be written but not replaced, such as one mounted into a container.
		return os.WriteFile(target, data, mode)
	}
	return err
}

// writeByRename writes a temporary file and renames it to path. It syncs only when it
// replaces an original, since trials write many new files.
func writeByRename(path string, data []byte, mode fs.FileMode, original fs.FileInfo) (err error) {
	temp := filepath.Join(filepath.Dir(path), ".toolfault-"+rand.Text()[:10]+".tmp")
	if original == nil {
		err = os.WriteFile(temp, data, mode)
	} else {
		err = create(temp, data, mode, original)
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // it may never have been made
	}
	return err
}
