// Package api knows the shapes of OpenAI's and Anthropic's model APIs:
// their requests, replies, streams and errors.
package api

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An API is one of the three endpoints, named by its route.
type API string

// The APIs.
const (
	Chat      API = "/v1/chat/completions"
	Responses API = "/v1/responses"
	Messages  API = "/v1/messages"
)

// Routes lists the APIs' routes.
func Routes() []string { return []string{string(Chat), string(Responses), string(Messages)} }

// At returns the API at a path, which may lack the /v1.
func At(path string) (API, bool) {
	api := API("/v1" + strings.TrimPrefix(strings.TrimSuffix(path, "/"), "/v1"))
	return api, api == Chat || api == Responses || api == Messages
}

// Vendor is the ledger's name for the server of an API.
func (a API) Vendor() string {
	if a == Messages {
		return "anthropic"
	}
	return "openai"
}

const statusOverloaded = 529

// Error returns the body with which the API reports a status. The text may be "".
func (a API) Error(status int, text string) []byte {
	kind, code, defaultText := errorOf(status)
	message := rawjson.Quote(cmp.Or(text, defaultText))
	if a == Messages {
		return fmt.Appendf(nil, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, message)
	}
	switch {
	case status >= http.StatusInternalServerError:
		kind = "server_error"
	case status == http.StatusTooManyRequests:
		kind = "requests"
	default:
		kind = "invalid_request_error"
	}
	return fmt.Appendf(nil, `{"error":{"message":%s,"type":%q,"param":null,"code":%s}}`, message, kind, code)
}

// errorOf returns Anthropic's error type, OpenAI's code as JSON, and a default text.
func errorOf(status int) (kind, code, text string) {
	switch status {
	case http.StatusUnauthorized:
		return "authentication_error", `"invalid_api_key"`, "The API key is not valid."
	case http.StatusForbidden:
		return "permission_error", "null", "The API key may not use this resource."
	case http.StatusNotFound:
		return "not_found_error", `"model_not_found"`, "The model or resource was not found."
	case http.StatusRequestEntityTooLarge:
		return "request_too_large", "null", "The request is too large."
	case http.StatusTooManyRequests:
		return "rate_limit_error", `"rate_limit_exceeded"`, "Rate limit reached for requests."
	case http.StatusGatewayTimeout, http.StatusRequestTimeout:
		return "timeout_error", "null", "Request timed out."
	case statusOverloaded, http.StatusServiceUnavailable:
		return "overloaded_error", "null", "Overloaded"
	}
	if status >= http.StatusInternalServerError {
		return "api_error", "null", "The server had an error while processing your request."
	}
	return "invalid_request_error", "null", "The request is not valid."
}

func event(name string, data []byte) []byte {
	if name == "" {
		return fmt.Appendf(nil, "data: %s\n\n", data)
	}
	return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", name, data)
}

// IsLast reports whether a client takes an event for the end of the reply.
func IsLast(e wire.Event) bool {
	switch cmp.Or(e.Name, rawjson.Text(rawjson.Field(wire.Trim(e.Data), "type"))) {
	case "message_stop", "response.completed", "response.incomplete":
		return true
	}
	return string(wire.Trim(e.Data)) == "[DONE]" || FailureInEvent(e) != nil
}
