package fileio

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

// A Lock is an exclusive lock on a file.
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
		return fmt.Errorf("lock %s: %w", l.file.Name(), err)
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
