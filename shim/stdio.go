package shim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proc"
)

const (
	// drainPatience is how long, after the agent's input has ended, the server's
	// is kept open for an answer. Many servers drop their work when it closes.
	drainPatience = time.Minute
	// lastWords is how long a shim whose server is gone still answers requests,
	// which may have been written before the agent could know.
	lastWords = 200 * time.Millisecond
)

// Wrap serves one agent on in and out until its input ends and every reply has
// been written, the server exits, or ctx ends. It returns the exit code of a
// server that it started, else 0, or 1 for a lost connection. The error is set
// if the server could not be started, or never be reached.
func Wrap(ctx context.Context, server Server, o Options, in io.Reader, out io.Writer) (int, error) {
	f := &stdioFront{relay: newRelay(server, o, false), out: out, hungUp: make(chan struct{})}
	f.hangUp = sync.OnceFunc(func() { close(f.hungUp) })
	l, startErr := connect(server, f.settings, func(frame []byte) { f.write(frame) })
	if startErr != nil {
		lost := make(chan error, 1)
		lost <- startErr
		l = &link{upstream: absent{startErr}, lost: lost}
	}
	if startErr != nil && f.standIn == nil {
		f.beginClosing(startErr)
		f.lastWarning = startErr.Error() // the caller reports it
	}
	f.attach(l)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inputEnded := make(chan struct{})
	go func() {
		defer close(inputEnded)
		f.readAll(in)
	}()
	code, orderly := f.serve(ctx, l, inputEnded)

	if l.process != nil {
		stopAtOnce := func() { l.process.Stop(0) }
		if !orderly {
			stopAtOnce()
		}
		defer context.AfterFunc(ctx, stopAtOnce)()
	}
	f.shutDown()
	if f.standIn != nil && f.standIn.bothDown.Load() && !f.standIn.secondary.listed.Load() {
		return code, fmt.Errorf("neither server %q nor its fallback could be reached", server.Name)
	}
	if f.stoodIn {
		return code, nil
	}
	if l.process != nil {
		code = max(code, l.process.ExitCode())
	}
	if startErr == nil && server.URL != "" && f.neverReached() {
		return code, fmt.Errorf("server %q could not be reached", server.Name)
	}
	return code, startErr
}

type stdioFront struct {
	*relay
	// hungUp closes when the connection to the agent is over, by a fault or for real.
	hungUp chan struct{}
	hangUp func()
	// stoodIn is set if the server ended and its fallback took over.
	stoodIn bool

	writing sync.Mutex
	out     io.Writer

	admitting sync.Mutex
	stopped   bool
}

// serve waits for the end, and reports whether the server should be given
// time to exit by itself.
func (f *stdioFront) serve(ctx context.Context, l *link, inputEnded <-chan struct{}) (code int, orderly bool) {
	var agentGone <-chan struct{}
	var recheck <-chan time.Time
	var mirrorExit <-chan error
	if f.standIn != nil {
		mirrorExit = f.standIn.exitedOnDiscover
	}
	for draining := inputEnded; ; {
		select {
		case <-ctx.Done():
			return 0, false
		case <-f.hungUp:
			return 1, false
		case <-agentGone:
			return 0, true
		case cause := <-mirrorExit:
			f.stoodIn = false
			return f.outlive(l, cause, inputEnded), true
		case cause := <-l.lost:
			if f.standIn == nil {
				return f.outlive(l, cause, inputEnded), true
			}
			f.warn("%v", cause)
			if f.stoodIn = true; draining != nil {
				continue
			}
		case <-draining:
			draining = nil
			if file, isFile := f.out.(*os.File); isFile {
				agentGone = proc.ReaderGone(ctx, file)
			}
		case <-recheck:
		}
		if !f.requests.awaited(math.MaxInt64) {
			return 0, true
		}
		if l.process != nil && !f.requests.awaited(drainPatience) {
			_ = l.process.Stdin.Close()
		}
		recheck = time.After(5 * time.Millisecond)
	}
}

// outlive answers the last requests to a server that has gone.
func (f *stdioFront) outlive(l *link, cause error, inputEnded <-chan struct{}) (code int) {
	if l.process == nil {
		code = 1
	}
	if f.closing.Err() == nil && (l.process == nil || l.process.ExitCode() != 0) {
		f.warn("%v", cause)
	}
	f.beginClosing(cause)
	select {
	case <-inputEnded:
	case <-time.After(lastWords):
	}
	return code
}

// shutDown closes the relay, but doesn't wait for ever on an agent that has
// stopped reading.
func (f *stdioFront) shutDown() {
	const patience = exitGrace + time.Second
	f.admitting.Lock()
	f.stopped = true
	f.admitting.Unlock()
	closed := make(chan struct{})
	go func() {
		f.close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(patience):
	}
}

func (f *stdioFront) readAll(in io.Reader) {
	lines := wire.NewLineReader(in, f.limit)
	for {
		line, err := lines.Next()
		var tooLarge *wire.TooLargeError
		if errors.As(err, &tooLarge) {
			line = tooLarge.Outline
		} else if err != nil {
			return
		}
		x := newExchange(context.Background(), stdioOutlet{front: f, body: line}, line, nil)
		x.tooLarge = tooLarge
		f.admitting.Lock()
		if f.stopped {
			f.admitting.Unlock()
			return
		}
		turn := f.start(x)
		f.admitting.Unlock()
		<-turn
	}
}

func (f *stdioFront) write(frame []byte) (written bool) {
	f.writing.Lock()
	defer f.writing.Unlock()
	if pipe, isFile := f.out.(*os.File); isFile && len(frame) > proc.UsualPipe {
		proc.Widen(pipe)
	}
	_, err := f.out.Write(wire.Line(frame))
	if err != nil {
		f.hangUp()
	}
	return err == nil
}

type stdioOutlet struct {
	plainOutlet
	front *stdioFront
	body  []byte
}

func (o stdioOutlet) aside(event wire.Event) bool {
	if event.IsMessage() {
		o.front.write(event.Data)
	}
	return true
}

func (o stdioOutlet) answer(reply call.Reply, _ wire.Event) bool {
	switch {
	case reply.Ending == call.Dropped:
		o.front.hangUp()
	case reply.Ending == call.Silent, isAccepted(reply), !o.expectsAnswer(reply):
	default:
		return o.front.write(reply.Body)
	}
	return true
}

func (o stdioOutlet) expectsAnswer(reply call.Reply) bool {
	m := wire.Parse(o.body)
	if m.Method == methodDiscover && reply.Err != nil {
		// An older server may exit on it. The client takes the exit as its cue
		// to launch it again, but an error as the cue to go on talking.
		var exited *exitedError
		return !errors.As(reply.Err, &exited) && !errors.Is(reply.Err, errClosing)
	}
	return m.IsRequest() || m.Method == "" && !expect(o.body).met() || errors.Is(reply.Err, errBatchTooLong)
}

// absent stands in for a server that could not be started.
type absent struct{ cause error }

func (a absent) RoundTrip(_ context.Context, c *call.Call) call.Reply {
	return unanswered(c.ID, call.NotRun, a.cause)
}

func (absent) close() {}
