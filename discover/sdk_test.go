package discover_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

type sdkConn struct {
	mcp.Connection
	hideDiscover bool
}

func (c sdkConn) RoundTrip(ctx context.Context, sent *call.Call) call.Reply {
	m := wire.Parse(sent.Body)
	if c.hideDiscover && m.Method == "server/discover" {
		return call.Reply{Status: 400, Body: []byte("Bad Request")}
	}
	message, err := jsonrpc.DecodeMessage(sent.Body)
	if err == nil {
		err = c.Write(ctx, message)
	}
	for err == nil && m.HasID() {
		message, err = c.Read(ctx)
		if response, ok := message.(*jsonrpc.Response); ok {
			body, err := jsonrpc.EncodeMessage(response)
			return call.Reply{Body: body, Err: err}
		}
	}
	return call.Reply{Err: err}
}

func TestOfficialServerInBothEras(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1.2"}, &mcp.ServerOptions{PageSize: 2})
	for i := range 5 {
		server.AddTool(&mcp.Tool{Name: fmt.Sprint("tool", i), InputSchema: map[string]string{"type": "object"}}, nil)
		server.AddPrompt(&mcp.Prompt{Name: fmt.Sprint("prompt", i)}, nil)
	}
	server.AddResource(&mcp.Resource{Name: "terms", URI: "shop://terms"}, nil)
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "order", URITemplate: "shop://orders/{id}"}, nil)

	for revision, hideDiscover := range map[string]bool{"2026-07-28": false, "2025-11-25": true} {
		offer, err := discover.Inspect(t.Context(), func(ctx context.Context) (discover.Conn, error) {
			ours, theirs := mcp.NewInMemoryTransports()
			if _, err := server.Connect(ctx, theirs, nil); err != nil {
				return nil, err
			}
			connection, err := ours.Connect(ctx)
			return sdkConn{connection, hideDiscover}, err
		})
		if err != nil {
			t.Fatal(err)
		}
		counts := [...]int{len(offer.Tools), len(offer.Prompts), len(offer.Resources), len(offer.ResourceTemplates), len(offer.Warnings)}
		if offer.ProtocolVersion != revision || counts != [...]int{5, 5, 1, 1, 0} || rawjson.Text(rawjson.Field(offer.ServerInfo, "name")) != "shop" {
			t.Errorf("%s: got %s", revision, *offer)
		}
	}
}
