package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/shim"
)

// A target is a server to ask for its lists, and what came of asking.
type target struct {
	entry    config.Server
	server   shim.Server
	unchosen bool   // --server names another
	skipped  string // why its client's entry can't be used from here

	offer *discover.Offer
	err   error
	log   string // the end of its stderr, after a failure
}

func (t target) inspection() inspection { return newInspection(t.offer, t.entry.Tools) }

func chosen(targets []target) []target {
	return slices.DeleteFunc(targets, func(t target) bool { return t.unchosen })
}

// reach asks the targets, a few at a time so that they don't starve each other into a timeout.
func (s *sourceFlags) reach(cmd *cobra.Command, targets []target) {
	var asking sync.WaitGroup
	slots := make(chan struct{}, 4)
	for i := range targets {
		if t := &targets[i]; t.err == nil && t.skipped == "" && !t.unchosen {
			slots <- struct{}{}
			asking.Go(func() {
				s.ask(cmd, t)
				<-slots
			})
		}
	}
	asking.Wait()
}

func (s *sourceFlags) ask(cmd *cobra.Command, t *target) {
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), s.timeout,
		fmt.Errorf("no answer within %v; check that it is an MCP server, or raise --timeout", s.timeout))
	defer cancel()
	// An older server may log pages of complaints about server/discover.
	var held heldLog
	log := io.Writer(&held)
	if s.showLog {
		log = cmd.ErrOrStderr()
	}
	scratch, err := os.MkdirTemp("", "toolfault-")
	if t.err = err; err != nil {
		return
	}
	defer os.RemoveAll(scratch)
	t.offer, t.err = discover.Inspect(ctx, func(ctx context.Context) (discover.Conn, error) {
		return shim.Dial(ctx, servers.InDir(t.server, scratch), log)
	})
	if t.err != nil {
		t.offer, t.log = nil, held.String()
	}
}

// tellTrouble reports on stderr each server that didn't answer in full.
func tellTrouble(cmd *cobra.Command, doing string, targets []target) (answered []target, failed int) {
	for _, t := range targets {
		name := term.Clean(t.entry.Name)
		switch {
		case t.skipped != "":
			cmd.PrintErrf("toolfault: skipped %s: %s\n", name, term.Clean(t.skipped))
		case t.err != nil:
			failed++
			cmd.PrintErrf("%stoolfault: %s %s: %s\n", t.log, doing, name, term.Clean(t.err.Error()))
		default:
			answered = append(answered, t)
			for _, warning := range t.offer.Warnings {
				cmd.PrintErrf("toolfault: warning: %s: %s\n", name, term.Clean(warning))
			}
		}
	}
	return answered, failed
}

// A heldLog keeps the end of what is written to it.
type heldLog struct {
	mu   sync.Mutex
	tail []byte
}

func (h *heldLog) Write(b []byte) (int, error) {
	const kept = 8 << 10
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tail = append(h.tail, b...)
	h.tail = h.tail[max(0, len(h.tail)-kept):]
	return len(b), nil
}

func (h *heldLog) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.tail) == 0 {
		return ""
	}
	return strings.TrimSuffix(string(h.tail), "\n") + "\n"
}
