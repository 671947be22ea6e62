package resume

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// CheckInterval is the least time between two calls of a Leg's shouldEnd, which may cost more than a message does.
const CheckInterval = 10 * time.Millisecond

// Stdio passes an agent's streams to one relay after another.
type Stdio struct {
	out io.Writer

	// reading is held during a read of in, and guards the rest.
	reading   sync.Mutex
	in        io.Reader
	err       error
	handshake Handshake
	// unread was read from in, and has gone to no relay.
	unread []byte
	// line is the start of the line that is being passed on, and lineSize its size so far.
	line     []byte
	lineSize int
	checked  time.Time
}

// NewStdio takes the agent's streams.
func NewStdio(in io.Reader, out io.Writer) *Stdio { return &Stdio{in: in, out: out} }

// Await waits until the agent has sent something that no relay got, and reports whether it has.
func (s *Stdio) Await() bool {
	s.reading.Lock()
	defer s.reading.Unlock()
	for buffer := make([]byte, 4<<10); len(s.unread) == 0 && s.err == nil; {
		var n int
		n, s.err = s.in.Read(buffer)
		s.unread = buffer[:n]
	}
	return len(s.unread) > 0
}

// A Leg is the agent's input for one relay. It starts with the session's handshake, if that went to an earlier one.
type Leg struct {
	// Out is the relay's way to the agent.
	Out io.Writer

	stdio     *Stdio
	shouldEnd func() bool
	// End ends the leg's input, at the next line.
	End   func()
	ended chan struct{}

	// repeats is what is left of the handshake, and replied has a value for each reply to it.
	repeats     [][]byte
	awaitsReply bool
	replied     chan struct{}
}

// Leg begins a leg, once the one before has ended. Ahead of a message, it ends if shouldEnd says so.
func (s *Stdio) Leg(shouldEnd func() bool) *Leg {
	l := &Leg{Out: s.out, stdio: s, shouldEnd: shouldEnd, ended: make(chan struct{}), replied: make(chan struct{}, 1)}
	l.End = sync.OnceFunc(func() { close(l.ended) })
	s.reading.Lock()
	defer s.reading.Unlock()
	if first, _, _ := bytes.Cut(s.unread, []byte("\n")); wire.Parse(first).Method != exchange.MethodInitialize {
		for _, message := range s.handshake.Messages() {
			l.repeats = append(l.repeats, wire.Line(bytes.Clone(message)))
		}
	}
	if l.repeats != nil {
		l.Out = withoutOwnReplies{l}
	}
	return l
}

// Ended reports whether End was called, or shouldEnd said to.
func (l *Leg) Ended() bool {
	select {
	case <-l.ended:
		return true
	default:
		return false
	}
}

func (l *Leg) Read(p []byte) (n int, err error) {
	if l.awaitsReply {
		select {
		case <-l.replied:
		case <-l.ended:
		case <-time.After(Timeout):
		}
		l.awaitsReply = false
	}
	if len(l.repeats) > 0 {
		return l.readRepeat(p), nil
	}
	s := l.stdio
	s.reading.Lock()
	defer s.reading.Unlock()
	if l.Ended() {
		return 0, io.EOF
	}
	if n = copy(p, s.unread); n > 0 {
		s.unread = s.unread[n:]
	} else if s.err == nil {
		n, s.err = s.in.Read(p)
	}
	if n == 0 {
		return 0, s.err
	}
	if now := time.Now(); s.lineSize == 0 && now.Sub(s.checked) >= CheckInterval {
		if s.checked = now; l.shouldEnd() {
			l.End()
		}
	}
	if l.Ended() {
		s.unread = append(bytes.Clone(p[:n]), s.unread...)
		return 0, io.EOF
	}
	s.note(p[:n])
	return n, nil
}

func (l *Leg) readRepeat(p []byte) int {
	n := copy(p, l.repeats[0])
	if rest := l.repeats[0][n:]; len(rest) > 0 {
		l.repeats[0] = rest
		return n
	}
	isNotice := bytes.Contains(p[:n], []byte(exchange.MethodInitialized))
	l.repeats, l.awaitsReply = l.repeats[1:], !isNotice
	return n
}

// note shows the handshake each line that is short enough to be part of one.
func (s *Stdio) note(passed []byte) {
	for part := range bytes.Lines(passed) {
		if s.lineSize += len(part); s.lineSize <= MaxMessage {
			s.line = append(s.line, part...)
		}
		if part[len(part)-1] != '\n' {
			return
		}
		if s.lineSize <= MaxMessage {
			s.handshake.Note(wire.Parse(s.line))
		}
		s.line, s.lineSize = s.line[:0], 0
	}
}

// withoutOwnReplies keeps the replies to a repeated handshake from the agent. Each write is one line.
type withoutOwnReplies struct{ leg *Leg }

func (w withoutOwnReplies) Write(line []byte) (int, error) {
	if m := wire.Parse(line); m.Method != "" || string(m.ID) != exchange.ResumeID {
		return w.leg.stdio.out.Write(line)
	}
	select {
	case w.leg.replied <- struct{}{}:
	default:
	}
	return len(line), nil
}
