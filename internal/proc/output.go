package proc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// UsualPipe is the default capacity of a pipe, in bytes.
const UsualPipe = 64 << 10

// An output reads a child's pipe. Once the child is gone, what is unread moves
// to memory: the descriptor is then free, no byte is lost, and EOF comes even
// if a process that we can't end still holds the other end.
type output struct {
	pipe     *os.File
	sawJSON  atomic.Bool
	finished chan struct{}

	mu   sync.Mutex
	rest *bytes.Reader // nil until finished
}

func newOutput(pipe *os.File) *output {
	return &output{pipe: pipe, finished: make(chan struct{})}
}

func (o *output) Read(b []byte) (int, error) {
	n, err := o.read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		<-o.finished
		return o.read(b)
	}
	return n, err
}

func (o *output) read(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rest != nil {
		return o.rest.Read(b)
	}
	n, err := o.pipe.Read(b)
	if n >= UsualPipe {
		Widen(o.pipe)
	}
	if !o.sawJSON.Load() && bytes.IndexByte(b[:n], '{') >= 0 {
		o.sawJSON.Store(true)
	}
	return n, err
}

func (o *output) Close() error {
	if err := o.pipe.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

func (o *output) finish() {
	// The bound is above any pipe's capacity. It stops a stray writer that never pauses.
	const maxUnread = 4 << 20

	_ = o.pipe.SetReadDeadline(time.Now()) // wakes a reader that holds the lock
	o.mu.Lock()
	defer o.mu.Unlock()
	unread, _ := io.ReadAll(io.LimitReader(unreadData(o.pipe), maxUnread))
	o.rest = bytes.NewReader(unread)
	_ = o.pipe.Close()
	close(o.finished)
}
