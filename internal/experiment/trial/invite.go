package trial

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/resume"
)

// A long-lived agent's shims are older than the trial, and not below its command. So while
// the agent of a trial with a fixed address runs, a socket that is named after the project
// invites them. A shim stays connected for as long as it works for the trial.

// leaveTimeout is how long a shim has to stop its server when the trial ends.
const leaveTimeout = 10 * time.Second

// An Invitation asks a shim to work for a trial.
type Invitation struct {
	Dir string `json:"dir"`
	// URL is the trial's own MCP endpoint. A shim in front of that must not join, or it would record each call again.
	URL string `json:"url"`

	conn net.Conn
}

// invitationSocket is in the registry, and named after the config's folder, or else the current one.
func invitationSocket(cfg *config.Config, registry string) string {
	project, _ := filepath.Abs(cfg.Dir)
	if resolved, err := filepath.EvalSymlinks(project); err == nil {
		project = resolved
	}
	sum := sha256.Sum256([]byte(project))
	return filepath.Join(registry, fmt.Sprintf("project-%x.sock", sum[:8]))
}

// inviteShims returns the function that ends the invitation, and waits until the shims have left.
// If the socket can't be had, that is no error: agents that use the trial's address still work.
func (t *trial) inviteShims() (dismiss func()) {
	registry, usable := registryDir(true)
	if t.address == nil || !usable {
		return func() {}
	}
	socket := invitationSocket(t.config, registry)
	if other, err := net.Dial("unix", socket); err == nil {
		_ = other.Close()
		return func() {} // another experiment of the project has the shims
	}
	_ = os.Remove(socket) // a runner that was killed leaves it
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return func() {}
	}
	time.Sleep(resume.CheckInterval) // so that no shim still trusts an earlier look
	return proc.InBackground(context.Background(), func(ctx context.Context) {
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		var guests sync.WaitGroup
		defer guests.Wait()
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			guests.Go(func() { invite(ctx, conn.(*net.UnixConn), Invitation{Dir: t.Dir, URL: t.address.url}) })
		}
	})
}

func invite(ctx context.Context, shim *net.UnixConn, invitation Invitation) {
	defer shim.Close()
	_ = json.NewEncoder(shim).Encode(invitation) // a shim that has gone needs none
	defer context.AfterFunc(ctx, func() {
		_ = shim.CloseWrite()
		_ = shim.SetDeadline(time.Now().Add(leaveTimeout))
	})()
	_, _ = io.Copy(io.Discard, shim)
}

// Invitations returns a function that takes the invitation to a trial of the config's
// project, if there is one. The caller must Leave what it gets.
func Invitations(cfg *config.Config) func() *Invitation {
	if slices.Contains(os.Environ(), noTrial) {
		return func() *Invitation { return nil }
	}
	registry, _ := registryDir(false)
	socket := invitationSocket(cfg, registry)
	return func() *Invitation {
		if _, err := os.Lstat(socket); err != nil {
			return nil
		} else if _, usable := registryDir(false); !usable {
			return nil
		}
		conn, err := net.DialTimeout("unix", socket, handoverTimeout)
		if err != nil {
			return nil
		}
		i := &Invitation{conn: conn}
		_ = conn.SetReadDeadline(time.Now().Add(handoverTimeout))
		if json.NewDecoder(conn).Decode(i) != nil {
			i.Leave()
			return nil
		}
		_ = conn.SetReadDeadline(time.Time{})
		return i
	}
}

// Wait returns when the trial is over, or has been left.
func (i *Invitation) Wait() { _, _ = io.Copy(io.Discard, i.conn) }

// Leave tells the trial that the shim's calls are on record, and its server is gone.
func (i *Invitation) Leave() { _ = i.conn.Close() }
