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
// a huge file. It refuses more than mostMiB. Errors read "can't read PATH: REASON".
func Read(path string, mostMiB int) ([]byte, error) {
	data, err := read(path, mostMiB, pipeTimeout)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("can't read %s: %w", path, err)
	}
	return data, nil
}

func read(path string, mostMiB int, patience time.Duration) ([]byte, error) {
	most, tooLarge := int64(mostMiB)<<20, fmt.Errorf("it is larger than %d MiB", mostMiB)
	open := os.Open
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.Size() > most:
		return nil, tooLarge
	case info.Mode()&fs.ModeNamedPipe != 0:
		open = func(path string) (*os.File, error) { return openPipe(path, patience) }
	}
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, most+1))
	if int64(len(data)) > most {
		return nil, tooLarge
	}
	return data, err
}

// openPipe gives up on an open that waits for a writer, which nothing can interrupt.
func openPipe(path string, patience time.Duration) (*os.File, error) {
	type opening struct {
		file *os.File
		err  error
	}
	opened := make(chan opening, 1)
	go func() {
		file, err := os.Open(path)
		opened <- opening{file, err}
	}()
	select {
	case o := <-opened:
		return o.file, o.err
	case <-time.After(patience):
		return nil, errors.New("it is a pipe that no program writes to")
	}
}
