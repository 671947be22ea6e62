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
	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
)

const (
	// drainTimeout is how long the server's input stays open for pending answers after
	// the agent's input has ended. Many servers drop their work when it closes.
	drainTimeout = time.Minute
	// lateRequestWait is how long requests are still answered after the server has
	// gone. The agent may have written them before it could know.
	lateRequestWait = 200 * time.Millisecond
)

// Wrap serves one agent on in and out until its input ends and every reply has
// been written, the server exits, or ctx ends. It returns the exit code of a
// server that it started, else 0, or 1 for a lost connection. The error is set
// if the server could not be started, or never be reached.
func Wrap(ctx context.Context, server Server, o Options, in io.Reader, out io.Writer) (int, error) {
	if _, err := guard.Parse(server.Guards); err != nil {
		return 0, err
	}
	f := &stdioFront{relay: newRelay(server, o, false), out: out, disconnected: make(chan struct{})}
	f.disconnect = sync.OnceFunc(func() { close(f.disconnected) })
	unsolicited := f.outlet(nil)
	l, startErr := upstream.Connect(server.upstream(), f.Settings, func(frame []byte) { unsolicited.Forward(wire.Event{Data: frame}) })
	if startErr != nil {
		lost := make(chan error, 1)
		lost <- startErr
		l = &upstream.Link{Connection: upstream.Unavailable(startErr), Lost: lost}
	}
	if startErr != nil && f.standIn == nil {
		f.beginClosing(startErr)
		f.SkipWarning(startErr.Error()) // the caller reports it
	}
	f.attach(l)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inputEnded := make(chan struct{})
	go func() {
		defer close(inputEnded)
		f.readAll(in)
	}()
	code, graceful := f.serve(ctx, l, inputEnded)
	f.held.LandAll()

	if l.Process != nil {
		stopAtOnce := func() { l.Process.Stop(0) }
		if !graceful {
			stopAtOnce()
		}
		defer context.AfterFunc(ctx, stopAtOnce)()
	}
	f.shutDown()
	if f.standIn != nil && f.standIn.NeitherReached() {
		return code, fmt.Errorf("neither server %q nor its fallback could be reached", server.Name)
	}
	if f.failedOver {
		return code, nil
	}
	if l.Process != nil {
		code = max(code, l.Process.ExitCode())
	}
	if startErr == nil && server.URL != "" && f.neverReached() {
		return code, fmt.Errorf("server %q could not be reached", server.Name)
	}
	return code, startErr
}

// A stdioFront serves one agent on a pair of streams, one message to a line.
type stdioFront struct {
	*relay
	// disconnected closes when a write to the agent fails, or a fault drops the
	// connection.
	disconnected chan struct{}
	disconnect   func()
	// failedOver is set if the server ended and its fallback took over.
	failedOver bool

	writing sync.Mutex
	out     io.Writer

	admitting sync.Mutex
	stopped   bool
}

// serve waits until the agent, the server or ctx ends. It reports whether the
// server should be given time to exit by itself.
func (f *stdioFront) serve(ctx context.Context, l *upstream.Link, inputEnded <-chan struct{}) (code int, graceful bool) {
	var agentGone <-chan struct{}
	var recheck <-chan time.Time
	var exitedOnDiscover <-chan error
	if f.standIn != nil {
		exitedOnDiscover = f.standIn.ExitedOnDiscover()
	}
	for draining := inputEnded; ; {
		select {
		case <-ctx.Done():
			return 0, false
		case <-f.disconnected:
			return 1, false
		case <-agentGone:
			return 0, true
		case cause := <-exitedOnDiscover:
			f.failedOver = false
			return f.answerLateRequests(l, cause, inputEnded), true
		case cause := <-l.Lost:
			if f.standIn == nil {
				return f.answerLateRequests(l, cause, inputEnded), true
			}
			f.Warn("%v", cause)
			f.failedOver = true
			if draining != nil {
				continue
			}
		case <-draining:
			draining = nil
			if file, isFile := f.out.(*os.File); isFile {
				agentGone = proc.ReaderGone(ctx, file)
			}
		case <-recheck:
		}
		if !f.requests.Pending(math.MaxInt64) {
			return 0, true
		}
		if l.Process != nil && !f.requests.Pending(drainTimeout) {
			_ = l.Process.Stdin.Close()
		}
		recheck = time.After(5 * time.Millisecond)
	}
}

// answerLateRequests answers the last requests to a server that has gone.
func (f *stdioFront) answerLateRequests(l *upstream.Link, cause error, inputEnded <-chan struct{}) (code int) {
	if l.Process == nil {
		code = 1
	}
	if f.closing.Err() == nil && (l.Process == nil || l.Process.ExitCode() != 0) {
		f.Warn("%v", cause)
	}
	f.beginClosing(cause)
	select {
	case <-inputEnded:
	case <-time.After(lateRequestWait):
	}
	return code
}

// shutDown closes the relay, but doesn't wait for ever on an agent that has
// stopped reading.
func (f *stdioFront) shutDown() {
	const timeout = upstream.ExitGrace + time.Second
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
	case <-time.After(timeout):
	}
}

func (f *stdioFront) readAll(in io.Reader) {
	lines := wire.NewLineReader(in, f.Limit)
	for {
		line, err := lines.Next()
		var tooLarge *wire.TooLargeError
		if errors.As(err, &tooLarge) {
			line = tooLarge.Outline
		} else if err != nil {
			return
		}
		x := exchange.New(context.Background(), f.outlet(line), line, nil)
		x.TooLarge = tooLarge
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
		f.disconnect()
	}
	return err == nil
}

func (f *stdioFront) outlet(line []byte) exchange.Outlet {
	return f.rounds.Watch(stdioOutlet{front: f, line: line}, nil)
}

// A stdioOutlet writes what comes back for one line of the agent's input. With no
// line, it writes all that the server sends by itself, blank lines too.
type stdioOutlet struct {
	exchange.PlainOutlet
	front *stdioFront
	line  []byte
}

func (o stdioOutlet) Forward(event wire.Event) bool {
	if event.IsMessage() || o.line == nil {
		o.front.write(event.Data)
	}
	return true
}

func (o stdioOutlet) Answer(reply call.Reply, _ wire.Event) bool {
	switch {
	case reply.Ending == call.Dropped:
		o.front.disconnect()
	case reply.Ending == call.Silent, exchange.IsAccepted(reply), !o.expectsAnswer(reply):
	default:
		return o.front.write(reply.Body)
	}
	return true
}

func (o stdioOutlet) expectsAnswer(reply call.Reply) bool {
	m := wire.Parse(o.line)
	if m.Method == exchange.MethodDiscover && reply.Err != nil {
		// An older server may exit on server/discover. A client that sees the exit
		// launches it again, but one that gets an error keeps using the dead connection.
		return !upstream.IsExit(reply.Err) && !errors.Is(reply.Err, exchange.ErrClosing)
	}
	return m.IsRequest() || m.Method == "" && upstream.ExpectsReply(o.line) || errors.Is(reply.Err, errBatchTooLong)
}
