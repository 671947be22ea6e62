package fileio

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/gofrs/flock"
)

// LockFile waits for an exclusive lock on the file at path, which it creates if
// need be. Closing the result releases the lock.
func LockFile(path string) (io.Closer, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDWR|os.O_CREATE))
	if err := lock.Lock(); err != nil {
		return nil, lockError(path, err)
	}
	return lock, nil
}

// lockError adds the path to an error that lacks it.
func lockError(path string, err error) error {
	if _, hasPath := errors.AsType[*os.PathError](err); hasPath {
		return err
	}
	return &os.PathError{Op: "lock", Path: path, Err: err}
}

// A Lock is the same lock as that of LockFile, for a caller that takes it often.
// It keeps its file open, which gofrs/flock can't do. Reopening the file makes
// each use about six times as slow (see BenchmarkLock).
type Lock struct {
	mu   sync.Mutex
	file *os.File
}

// OpenLock returns the lock at path, not yet held. It creates the file if need be.
func OpenLock(path string) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &Lock{file: file}, nil
}

// Do waits for the lock and holds it while work runs.
func (l *Lock) Do(work func() error) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := acquire(l.file); err != nil {
		return lockError(l.file.Name(), err)
	}
	defer func() { err = errors.Join(err, release(l.file)) }()
	return work()
}

// Close waits for this process's holder, if any, and closes the file.
func (l *Lock) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.Close()
}
