package discover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/client"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Paging stops at these limits, since a server can hand out new cursors for ever.
const (
	maxPages = 1000
	maxItems = 50_000
	maxBytes = 32 << 20
)

// A Conn is a new connection to a server, on which no message has been sent yet.
//
// RoundTrip takes a call with only Body set, a request or a notification, and
// returns promptly when its context ends. The Conn sets any HTTP headers, and
// answers the server's own requests.
type Conn interface {
	call.Stage
	Close() error
}

// An Offer is what a server says that it has. The raw values are the server's
// own objects, and the lists are never nil.
type Offer struct {
	ProtocolVersion string `json:"protocolVersion"`
	// ServerInfo is nil if the server gave none.
	ServerInfo        json.RawMessage   `json:"serverInfo"`
	Tools             []json.RawMessage `json:"tools"`
	Resources         []json.RawMessage `json:"resources"`
	ResourceTemplates []json.RawMessage `json:"resourceTemplates"`
	Prompts           []json.RawMessage `json:"prompts"`
	// Warnings say where a list may be incomplete.
	Warnings []string `json:"warnings,omitempty"`
}

// Inspect lists what a server offers, and calls none of it. It may dial more
// than once to settle on a protocol revision, and closes each connection before
// the next. A list that the server doesn't offer is empty; one that fails is an
// error. One that has not ended after 1,000 pages, 50,000 items or 32 MiB is cut there,
// with a warning. Inspect has no time limit but ctx's.
func Inspect(ctx context.Context, dial func(context.Context) (Conn, error)) (*Offer, error) {
	s, err := client.Connect(ctx, func(ctx context.Context) (client.Conn, error) { return dial(ctx) })
	if err != nil {
		return nil, err
	}
	defer s.Close()

	greeting := s.Greeting
	offer := &Offer{ProtocolVersion: s.ProtocolVersion(), ServerInfo: rawjson.Field(greeting, "_meta", mcp.MetaKeyServerInfo)}
	if offer.ServerInfo == nil {
		offer.ServerInfo = rawjson.Field(greeting, "serverInfo")
	}
	for _, l := range []list{
		{mcp.MethodToolsList, "tools", "tools", &offer.Tools},
		{mcp.MethodResourcesList, "resources", "resources", &offer.Resources},
		{mcp.MethodResourcesTemplatesList, "resources", "resourceTemplates", &offer.ResourceTemplates},
		{mcp.MethodPromptsList, "prompts", "prompts", &offer.Prompts},
	} {
		*l.items = []json.RawMessage{}
		if declared := string(rawjson.Field(greeting, "capabilities", l.capability)); declared == "" || declared == "null" || declared == "false" {
			continue
		}
		warning, err := l.fetchPages(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("%s failed: %w", l.method, err)
		}
		if warning != "" {
			offer.Warnings = append(offer.Warnings, fmt.Sprintf("%s %s", l.method, warning))
		}
	}
	return offer, nil
}

type list struct {
	method          mcp.MCPMethod
	capability, key string
	items           *[]json.RawMessage
}

func (l list) fetchPages(ctx context.Context, s *client.Session) (warning string, err error) {
	cursor, size := "", 0
	cursors, earlier := map[string]bool{}, map[string]bool{}
	for page := 1; ; page++ {
		result, err := s.Page(ctx, l.method, cursor)
		switch {
		case page > 1 && err != nil:
			return "", fmt.Errorf("page %d: %w", page, err)
		case errors.Is(err, mcp.ErrMethodNotFound) && l.method == mcp.MethodResourcesTemplatesList:
			return "", nil // templates have no capability of their own
		case errors.Is(err, mcp.ErrMethodNotFound):
			return "is unknown to the server, though it declares " + l.capability, nil
		case err != nil:
			return "", err
		}
		items := rawjson.Field(result, l.key)
		if items == nil || items[0] != '[' && string(items) != "null" {
			return "", fmt.Errorf("the result has no %q array: %.200q", l.key, result)
		}
		// A server that ignores the cursor sends the same items again.
		first := len(*l.items)
		rawjson.Members(items, func(_ string, item []byte) {
			if !earlier[rawjson.View(item)] {
				*l.items = append(*l.items, item)
			}
		})
		for _, item := range (*l.items)[first:] {
			earlier[rawjson.View(item)] = true
		}

		next := rawjson.Field(result, "nextCursor")
		cursor, size = rawjson.Text(next), size+len(result)
		switch {
		case next == nil || string(next) == "null" || string(next) == `""`:
			return "", nil
		case cursor == "":
			return fmt.Sprintf("gave the cursor %.40s, which is not a string, so the list may be incomplete", next), nil
		case cursors[cursor]:
			return fmt.Sprintf("repeated the cursor %.40q, so the list may be incomplete", cursor), nil
		case page == maxPages || len(*l.items) >= maxItems || size > maxBytes:
			return fmt.Sprintf("had not ended after %d pages, so the list may be incomplete", page), nil
		}
		cursors[cursor] = true
	}
}
