package fileio

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// The reasons for which Replace leaves a file alone.
var (
	errChanged  = errors.New("another program has changed it meanwhile; try again")
	errReadOnly = errors.New("it is read-only; make it writable, or work on a copy")
)

// Replace atomically changes the file at path from old to updated. It follows
// symbolic links, and keeps the file's mode and owner.
//
// It first saves old beside the real file, as NAME.toolfault.bak (or
// NAME.toolfault.2.bak and so on, if that holds something else), and returns
// that backup's path.
func Replace(path string, old, updated []byte) (backup string, err error) {
	backup, err = replace(path, old, updated)
	if err != nil {
		return "", fmt.Errorf("%s is unchanged: %w", path, Explain(err))
	}
	return backup, nil
}

func replace(path string, old, updated []byte) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	original, err := statWritable(target)
	if err != nil {
		return "", err
	}
	if err := checkContent(target, old); err != nil {
		return "", err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), ".toolfault-*.tmp")
	if err != nil {
		return "", err
	}
	// The backup comes second, so that a full disk leaves neither file behind.
	backup := ""
	err = writeAndClose(temp, updated, original)
	if err == nil {
		backup, err = backUp(target, old, original)
	}
	if err == nil {
		// Syncing takes a while, and a running agent may have saved the file since.
		err = checkContent(target, old)
	}
	if err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to act on
		return "", err
	}
	syncDir(filepath.Dir(target))
	return backup, nil
}

// Create writes a new file, whole or not at all. If anything is at path, even a
// dangling link, the error is an fs.ErrExist.
func Create(path string, data []byte) error {
	if err := create(path, data, 0o666, nil); err != nil {
		return fmt.Errorf("%s was not written: %w", path, Explain(err))
	}
	return nil
}

// Explain rewrites the error of a failed write for the user, without the name of a temporary file.
func Explain(err error) error {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w; free some space, and try again", pathErr.Err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%w; make its folder writable, or work in another", pathErr.Err)
	}
	return pathErr.Err
}

func create(path string, data []byte, mode fs.FileMode, like fs.FileInfo) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err := writeAndClose(file, data, like); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	syncDir(filepath.Dir(path))
	return nil
}

// statWritable fails for a file that we may not write. A rename would replace it anyway.
func statWritable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Mode().Perm()&0o222 == 0:
		return nil, errReadOnly
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil, errReadOnly
	} else if err != nil {
		return nil, err
	}
	return info, file.Close()
}

func checkContent(path string, want []byte) error {
	if info, err := os.Stat(path); err == nil && info.Size() != int64(len(want)) {
		return errChanged
	}
	data, err := os.ReadFile(path)
	if err == nil && !bytes.Equal(data, want) {
		return errChanged
	}
	return err
}

func backUp(target string, old []byte, original fs.FileInfo) (string, error) {
	backup := target + ".toolfault.bak"
	for n := 2; ; n++ {
		if err := create(backup, old, 0o600, original); !errors.Is(err, fs.ErrExist) {
			return backup, err
		}
		// An earlier backup is reused if it has the same content and no wider permissions.
		info, err := os.Lstat(backup)
		if err == nil && info.Mode().IsRegular() && info.Mode().Perm()&^original.Mode().Perm() == 0 && checkContent(backup, old) == nil {
			return backup, nil
		}
		backup = target + ".toolfault." + strconv.Itoa(n) + ".bak"
	}
}

// writeAndClose writes, syncs and closes file. It takes the owner and mode of like, unless that is nil.
func writeAndClose(file *os.File, data []byte, like fs.FileInfo) (err error) {
	defer func() { err = errors.Join(err, file.Close()) }()
	if like != nil {
		if err := copyOwner(file, like); err != nil {
			return fmt.Errorf("a new file could not be given the same owner (%w); run this as the file's owner", errors.Unwrap(err))
		}
		if err := file.Chmod(like.Mode()); err != nil {
			return err
		}
	}
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Sync()
}

// syncDir makes a new name last through a crash, on the systems that can.
func syncDir(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
