package discover

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
)

// An approach is a way to open a session.
type approach int

const (
	eitherEra approach = iota
	waitForDiscover
	legacyOnly
)

// A session is one connection, and the client on top of it.
type session struct {
	link   *link
	client *client.Client
	close  func()
	// failure is why the handshake failed, or nil.
	failure error
}

// connect opens a session in the newest revision that the server speaks.
func connect(ctx context.Context, dial func(context.Context) (Conn, error)) (*session, error) {
	s, err := open(ctx, dial, eitherEra)
	if err != nil {
		return nil, err
	}
	// Replies that were held up together come close together, in either order.
	// After a refused handshake the probe is the last hope, and is given longer.
	limit := 250 * time.Millisecond
	if s.failure != nil {
		limit = 5 * time.Second
	}
	if s.link.provesModern(limit) {
		// It was only slow, and our initialize may have tied it to the older era.
		s.close()
		if s, err = open(ctx, dial, waitForDiscover); err != nil {
			return nil, err
		}
	}
	if s.failure == nil {
		return s, nil
	}
	s.close()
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
	second.close()
	if s.link.method == string(mcp.MethodServerDiscover) {
		return nil, s.failure // a newer server, which has said what it would accept
	}
	return nil, second.failure
}

// open fails only if dial does. The caller closes the session either way.
func open(ctx context.Context, dial func(context.Context) (Conn, error), how approach) (*session, error) {
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	s := &session{link: &link{conn: conn, patient: how == waitForDiscover}}
	s.client = client.NewClient(s.link, client.WithDiscoverTimeout(-1))
	s.close = func() {
		cancel()
		_ = s.client.Close() // how the server takes its leave doesn't change what it offers
	}

	var request mcp.InitializeRequest
	request.Params.ClientInfo = mcp.Implementation{Name: "toolfault", Version: version()}
	if how == legacyOnly {
		request.Params.ProtocolVersion = mcp.LATEST_LEGACY_PROTOCOL_VERSION
	}
	if err = s.client.Start(ctx); err == nil {
		_, err = s.client.Initialize(ctx, request)
	}
	if err != nil {
		s.failure = fmt.Errorf("the handshake failed: %w", plain(ctx, err))
	}
	return s, nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}
