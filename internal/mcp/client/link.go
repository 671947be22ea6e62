package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// discoverTimeout is how long server/discover may go unanswered before the older
// handshake is tried beside it.
const discoverTimeout = time.Second

// A link carries mcp-go's requests over a Conn, one at a time. It keeps each raw
// result and shows mcp-go only what negotiation needs, since its types would
// drop unknown fields and reject a whole list over one odd schema.
type link struct {
	conn Conn
	// waitForDiscover is set to wait for server/discover however long it takes.
	waitForDiscover bool

	// method and result belong to the latest request.
	method string
	result []byte
	// lateProbe gives the reply to a server/discover that we stopped waiting for.
	lateProbe <-chan call.Reply
}

func (*link) Start(context.Context) error                          { return nil }
func (*link) SetNotificationHandler(func(mcp.JSONRPCNotification)) {}
func (*link) GetSessionId() string                                 { return "" } //nolint:revive // mcp-go's name
func (l *link) Close() error                                       { return l.conn.Close() }

func (l *link) SendNotification(ctx context.Context, notification mcp.JSONRPCNotification) error {
	if notification.Method == string(mcp.MethodNotificationCancelled) {
		return nil // we only ever give up by closing the connection
	}
	body, err := json.Marshal(notification)
	if err != nil {
		return err
	}
	return l.conn.RoundTrip(ctx, &call.Call{Body: body}).Err
}

func (l *link) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	l.method, l.result = request.Method, nil
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	replies := make(chan call.Reply, 1)
	go func() { replies <- l.conn.RoundTrip(ctx, &call.Call{Body: body}) }()
	var timeout <-chan time.Time
	if request.Method == string(mcp.MethodServerDiscover) && !l.waitForDiscover {
		timeout = time.After(discoverTimeout)
	}
	select {
	case reply := <-replies:
		return l.response(request.ID, reply)
	case <-timeout:
		l.lateProbe = replies
		return nil, errors.New("no answer yet")
	}
}

func (l *link) response(id mcp.RequestId, reply call.Reply) (*transport.JSONRPCResponse, error) {
	if reply.Err != nil {
		return nil, reply.Err
	}
	response := &transport.JSONRPCResponse{JSONRPC: mcp.JSONRPC_VERSION, ID: id}
	body := wire.Trim(reply.Body)
	message := wire.Parse(body)
	switch {
	case message.ErrorCode() != 0 && json.Unmarshal(message.Error, &response.Error) == nil:
		return response, nil
	case reply.Status >= http.StatusBadRequest:
		return nil, fmt.Errorf("the server answered HTTP %d %s: %.200q", reply.Status, http.StatusText(reply.Status), body)
	case !rawjson.Valid(body) || !isObject(message.Result):
		return nil, fmt.Errorf("the answer is not an MCP result: %.200q", body)
	}
	l.result = message.Result
	var err error
	response.Result, err = json.Marshal(struct {
		ProtocolVersion   json.RawMessage `json:"protocolVersion,omitempty"`
		SupportedVersions json.RawMessage `json:"supportedVersions,omitempty"`
		Capabilities      struct{}        `json:"capabilities"`
	}{
		ProtocolVersion:   rawjson.Field(l.result, "protocolVersion"),
		SupportedVersions: rawjson.Field(l.result, "supportedVersions"),
	})
	return response, err
}

// lateProbeSucceeds reports whether the late probe is answered, within the limit, as
// only a server of revision 2026-07-28 or later would answer it.
func (l *link) lateProbeSucceeds(limit time.Duration) bool {
	if l.lateProbe == nil {
		return false
	}
	select {
	case reply := <-l.lateProbe:
		message := wire.Parse(reply.Body)
		return reply.Err == nil && rawjson.Field(message.Result, "supportedVersions") != nil
	case <-time.After(limit):
		return false
	}
}

func isObject(raw []byte) bool { return len(raw) > 0 && raw[0] == '{' }

// requestError returns why ctx ended, or else err without the "transport error" that
// mcp-go puts before it.
func requestError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapped, ok := errors.AsType[*transport.Error](err); ok {
		return wrapped.Err
	}
	return err
}
