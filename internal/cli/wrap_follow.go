package cli

import (
	"context"
	"io"
	"net/url"
	"time"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/resume"
	"github.com/toolfault/toolfault/shim"
)

// handoverGrace is how long a shim's own calls get to finish when a trial wants it.
const handoverGrace = 2 * time.Second

// followTrials relays for an agent that no trial started. Whenever a trial of the project invites
// it, it works for that one, with a fresh server, and then goes back to its own run and faults.
func (w *wrapCommand) followTrials(cfg *config.Config, server shim.Server, in io.Reader) error {
	invitations, stdio := trial.Invitations(cfg), resume.NewStdio(in, w.OutOrStdout())
	accept := func() *trial.Invitation {
		invitation := invitations()
		if invitation != nil && sameListener(invitation.URL, server.URL) {
			invitation.Leave()
			return nil
		}
		return invitation
	}
	for invitation := accept(); ; {
		ctx, cancel := context.WithCancel(w.Context())
		var leg *resume.Leg
		var next *trial.Invitation
		var err error
		if invitation == nil {
			leg = stdio.Leg(func() bool {
				if next = accept(); next != nil {
					time.AfterFunc(handoverGrace, cancel)
				}
				return next != nil
			})
			err = w.relay(ctx, cfg, server, servedRun{secrets: w.upstream.Secrets}, leg, leg.Out)
		} else {
			leg = stdio.Leg(func() bool { return false })
			go func(joined *trial.Invitation) {
				joined.Wait()
				leg.End()
				cancel()
			}(invitation)
			err = w.relayInTrial(ctx, invitation.Dir, invited, leg, leg.Out)
		}
		cancel()
		goesOn := leg.Ended()
		if invitation != nil {
			invitation.Leave()
		}
		if !goesOn {
			return err
		}
		if !awaitInput(w.Context(), stdio) {
			return nil
		}
		invitation = next
		if next == nil {
			invitation = accept()
		}
	}
}

func awaitInput(ctx context.Context, stdio *resume.Stdio) bool {
	arrived := make(chan bool, 1)
	go func() { arrived <- stdio.Await() }()
	select {
	case has := <-arrived:
		return has && ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func sameListener(a, b string) bool {
	x, errX := url.Parse(a)
	y, errY := url.Parse(b)
	return errX == nil && errY == nil && x.Port() == y.Port() && (x.Host == y.Host || wire.IsLoopback(x.Host) && wire.IsLoopback(y.Host))
}
