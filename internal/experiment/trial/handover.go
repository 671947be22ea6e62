package trial

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/redact"
)

// Clients pass a server few of their variables, and a file that held them would outlive
// a killed runner. So a trial's shims ask the runner, on a socket in a private folder.

const handoverTimeout = 30 * time.Second

// A Handover is what the runner tells a shim.
type Handover struct {
	// Variables are those that the config uses.
	Variables map[string]string `json:"variables"`
	// Secrets are all that the runner and the trial's shims were given so far.
	Secrets redact.Secrets `json:"secrets"`
}

// serveHandover answers the trial's shims until stop is called.
func (t *trial) serveHandover() (socket string, stop func(), err error) {
	dir, usable := registryDir(true)
	remove := func() {}
	if !usable {
		if dir, err = os.MkdirTemp("", "toolfault-"); err != nil {
			return "", nil, err
		}
		remove = func() { _ = os.Remove(dir) }
	}
	socket = filepath.Join(dir, rand.Text()[:12]+".sock")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		remove()
		return "", nil, fmt.Errorf("cannot listen for the trial's shims: %w", err)
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go t.answer(conn)
		}
	}()
	return socket, func() {
		_ = listener.Close()
		remove()
	}, nil
}

func (t *trial) answer(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(handoverTimeout))
	var theirs redact.Secrets
	if json.NewDecoder(conn).Decode(&theirs) != nil {
		return
	}
	h := Handover{Variables: map[string]string{}, Secrets: t.learn(theirs)}
	maps.Copy(h.Variables, t.resolver.Variables)
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, config.SecretPrefix) {
			h.Variables[name] = value
		}
	}
	_ = json.NewEncoder(conn).Encode(h) // the shim reports a failure
}

// learn adds to the trial's secrets, and returns them all.
func (t *trial) learn(more redact.Secrets) (all redact.Secrets) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shimSecrets.Merge(more)
	t.shimSecrets.Merge(t.resolver.LoginSecrets())
	all.Merge(t.secrets)
	all.Merge(t.shimSecrets)
	return all
}

// redactor also knows the secrets of registered servers, which the agent may print.
func (t *trial) redactor() *redact.Redactor {
	r, _ := redact.New(t.config.Redact, t.config.Literals(t.learn(nil).Values())) // NewBench has checked the patterns
	return r
}

// Exchange tells the trial's runner a shim's secrets, and returns what the runner has for
// it. That is nothing if the socket is out of sight, as it is from a container.
func (s Settings) Exchange(own redact.Secrets) (h Handover, err error) {
	if _, err := os.Lstat(s.Socket); errors.Is(err, fs.ErrNotExist) {
		return h, nil
	}
	conn, err := net.DialTimeout("unix", s.Socket, handoverTimeout)
	if err == nil {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(handoverTimeout))
		if err = json.NewEncoder(conn).Encode(own); err == nil {
			err = json.NewDecoder(conn).Decode(&h)
		}
	}
	if err != nil {
		return h, fmt.Errorf("cannot reach the toolfault that runs this trial: %w", err)
	}
	return h, nil
}
