package fake

import (
	"bufio"
	"io"
	"strings"
	"sync"
)

// Hello is the first line that the fakeserver program sends to a test.
type Hello struct {
	Dir string
	Env []string
}

// ServeLines speaks the stdio transport until in ends.
func (s *Server) ServeLines(in io.Reader, out io.Writer) {
	var mu sync.Mutex
	send := func(message string, _ bool) {
		mu.Lock()
		defer mu.Unlock()
		_, _ = io.WriteString(out, message+"\n")
	}
	s.pushWith(func(message string) { send(message, false) })
	closed := make(chan struct{})
	defer close(closed)
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		s.receive(&Request{Message: Message{Raw: strings.TrimSuffix(line, "\n")}, Closed: closed, send: send})
	}
}
