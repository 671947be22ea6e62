package upstream

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/ledger"
)

// A Server says how to reach a server. Its fields are those of shim.Server,
// which documents them.
type Server struct {
	Name string

	Command, Env []string
	Dir          string

	URL, Transport string
	Header         http.Header
	Authorize      func(ctx context.Context, header http.Header) error

	Offline func(*ledger.Run) call.Stage
	Tools   map[string]discover.Override
}

// Origin returns the scheme and host at which the server is reached, or "" if
// it is not reached by a valid URL.
func (s Server) Origin() string {
	address, err := s.parseURL()
	if err != nil || s.Offline != nil {
		return ""
	}
	return address.Scheme + "://" + address.Host
}

func (s Server) parseURL() (*url.URL, error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("server %q: its URL must start with http:// or https:// and name a host", s.Name)
	}
	return address, nil
}

// Settings are shared by a relay and its connections.
type Settings struct {
	// Limit is the size of the largest message, in bytes.
	Limit int
	// Stderr takes warnings and the server's own stderr. It must not be nil.
	Stderr io.Writer
	// Run is handed to an offline server, and may be nil.
	Run *ledger.Run

	mu          sync.Mutex
	lastWarning string
}

// Warn prints a line on Stderr, unless it would repeat the last one.
func (s *Settings) Warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	s.mu.Lock()
	defer s.mu.Unlock()
	if warning != s.lastWarning {
		s.lastWarning = warning
		fmt.Fprintln(s.Stderr, "toolfault:", warning)
	}
}

// SkipWarning makes a warning count as the last one printed.
func (s *Settings) SkipWarning(warning string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastWarning = warning
}
