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
	open := os.Open
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.Size() > maxBytes:
		return nil, tooLarge
	case info.Mode()&fs.ModeNamedPipe != 0:
		open = func(path string) (*os.File, error) { return openPipe(path, timeout) }
	}
	file, err := open(path)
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

// openPipe opens a named pipe, or fails if no writer comes within the timeout.
// The open itself can't be interrupted, so it runs in a goroutine.
func openPipe(path string, timeout time.Duration) (*os.File, error) {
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
		return nil, errors.New("it is a pipe that no program writes to")
	}
}
