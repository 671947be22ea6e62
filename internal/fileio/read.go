// Package fileio reads, writes and locks files: text as editors save it, writes
// that lose nothing, and JSON files that carry the version of their format.
package fileio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// pipeTimeout is how long a named pipe may go without a writer.
const pipeTimeout = 2 * time.Second

// Read is os.ReadFile for a path that a user gave, which may be a device, a pipe or
// a huge file. It refuses more than maxMiB. Errors read "can't read PATH: REASON".
func Read(path string, maxMiB int) ([]byte, error) {
	data, err := read(path, maxMiB, pipeTimeout)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("can't read %s: %w", path, err)
	}
	return data, nil
}

func read(path string, maxMiB int, timeout time.Duration) ([]byte, error) {
	maxBytes, tooLarge := int64(maxMiB)<<20, fmt.Errorf("it is larger than %d MiB", maxMiB)
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return nil, tooLarge
	}
	file, err := open(path, timeout)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if int64(len(data)) > maxBytes {
		return nil, tooLarge
	}
	return data, err
}

// Open is os.Open for a path that a user gave. It fails on a named pipe if no writer comes in time.
func Open(path string) (*os.File, error) { return open(path, pipeTimeout) }

func open(path string, timeout time.Duration) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return os.Open(path)
	}
	// Opening a pipe can't be interrupted, so it runs in a goroutine.
	type result struct {
		file *os.File
		err  error
	}
	opened := make(chan result, 1)
	go func() {
		file, err := os.Open(path)
		opened <- result{file, err}
	}()
	select {
	case o := <-opened:
		return o.file, o.err
	case <-time.After(timeout):
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("it is a pipe that no program writes to")}
	}
}
