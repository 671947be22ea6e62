package client

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
)

// Call returns the server's own result, which may be a tool's error or a request
// for input. Nil arguments are sent as an empty object.
func (s *Session) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	var request mcp.CallToolRequest
	request.Params.Name, request.Params.Arguments = tool, arguments
	// The link shows mcp-go none of a result, so its complaints about one don't count.
	s.link.result = nil
	if _, err := s.client.CallTool(ctx, request); s.link.result == nil || s.link.method != string(mcp.MethodToolsCall) {
		return nil, requestError(ctx, err)
	}
	return s.link.result, nil
}

// Page returns the server's own result for one page of a list.
func (s *Session) Page(ctx context.Context, list mcp.MCPMethod, cursor string) (result []byte, err error) {
	var page mcp.PaginatedRequest
	page.Params.Cursor = mcp.Cursor(cursor)
	switch list {
	case mcp.MethodToolsList:
		_, err = s.client.ListToolsByPage(ctx, mcp.ListToolsRequest{PaginatedRequest: page})
	case mcp.MethodResourcesList:
		_, err = s.client.ListResourcesByPage(ctx, mcp.ListResourcesRequest{PaginatedRequest: page})
	case mcp.MethodResourcesTemplatesList:
		_, err = s.client.ListResourceTemplatesByPage(ctx, mcp.ListResourceTemplatesRequest{PaginatedRequest: page})
	default:
		_, err = s.client.ListPromptsByPage(ctx, mcp.ListPromptsRequest{PaginatedRequest: page})
	}
	if err != nil {
		return nil, requestError(ctx, err)
	}
	return s.link.result, nil
}
