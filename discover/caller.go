package discover

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
)

// A Caller calls a server's tools, one at a time, on one connection.
type Caller struct{ session *session }

// Connect opens a session as Inspect does. The caller must Close it.
func Connect(ctx context.Context, dial func(context.Context) (Conn, error)) (*Caller, error) {
	s, err := connect(ctx, dial)
	if err != nil {
		return nil, err
	}
	return &Caller{s}, nil
}

// Call returns the server's own result, which may be a tool's error or a request
// for input. Nil arguments are sent as an empty object.
func (c *Caller) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	var request mcp.CallToolRequest
	request.Params.Name, request.Params.Arguments = tool, arguments
	// The link shows mcp-go none of a result, so its complaints about one don't count.
	link := c.session.link
	link.result = nil
	if _, err := c.session.client.CallTool(ctx, request); link.result == nil || link.method != string(mcp.MethodToolsCall) {
		return nil, plain(ctx, err)
	}
	return link.result, nil
}

// Close ends the session.
func (c *Caller) Close() { c.session.close() }
