// Package client asks a server questions of toolfault's own, with or without the
// initialize handshake, and hands back the server's results as they came.
package client

import (
	"context"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/version"
)

// A Conn is a connection with the contract of a discover.Conn.
type Conn interface {
	call.Stage
	Close() error
}

// A handshakeMode is a way to open a session.
type handshakeMode int

const (
	anyRevision handshakeMode = iota
	waitForDiscover
	legacyOnly
)

// A Session is one connection, and the client on top of it. It takes one request at a time.
type Session struct {
	// Greeting is the server's result for the handshake.
	Greeting []byte

	link   *link
	client *client.Client
	cancel context.CancelFunc
	// failure is why the handshake failed, or nil.
	failure error
}

// ProtocolVersion is the revision that the two sides settled on.
func (s *Session) ProtocolVersion() string { return s.client.ProtocolVersion() }

// Close ends the session.
func (s *Session) Close() {
	s.cancel()
	_ = s.client.Close() // an error on closing doesn't affect the results already read
}

// Connect opens a session in the newest revision that the server speaks. It may dial
// more than once, and closes each connection before the next.
func Connect(ctx context.Context, dial func(context.Context) (Conn, error)) (*Session, error) {
	s, err := open(ctx, dial, anyRevision)
	if err != nil {
		return nil, err
	}
	// A slow server answers the probe and the handshake close together, in either order.
	// If it refused the handshake, only the probe can succeed, so it gets longer.
	limit := 250 * time.Millisecond
	if s.failure != nil {
		limit = 5 * time.Second
	}
	if s.link.lateProbeSucceeds(limit) {
		// It was only slow, and our initialize may have tied it to an older revision.
		s.Close()
		if s, err = open(ctx, dial, waitForDiscover); err != nil {
			return nil, err
		}
	}
	if s.failure == nil {
		return s, nil
	}
	s.Close()
	if ctx.Err() != nil {
		return nil, s.failure
	}

	// An older server may exit on server/discover.
	second, err := open(ctx, dial, legacyOnly)
	if err != nil {
		return nil, s.failure
	}
	if second.failure == nil {
		return second, nil
	}
	second.Close()
	if s.link.method == string(mcp.MethodServerDiscover) {
		return nil, s.failure // a newer server, which has said what it would accept
	}
	return nil, second.failure
}

// open fails only if dial does. The caller closes the session either way.
func open(ctx context.Context, dial func(context.Context) (Conn, error), how handshakeMode) (*Session, error) {
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	s := &Session{cancel: cancel, link: &link{conn: conn, waitForDiscover: how == waitForDiscover}}
	s.client = client.NewClient(s.link, client.WithDiscoverTimeout(-1))

	var request mcp.InitializeRequest
	request.Params.ClientInfo = mcp.Implementation{Name: "toolfault", Version: version.Current().Version}
	if how == legacyOnly {
		request.Params.ProtocolVersion = mcp.LATEST_LEGACY_PROTOCOL_VERSION
	}
	if err = s.client.Start(ctx); err == nil {
		_, err = s.client.Initialize(ctx, request)
	}
	if err != nil {
		s.failure = fmt.Errorf("the handshake failed: %w", requestError(ctx, err))
	}
	s.Greeting = s.link.result
	return s, nil
}
