package faults

import (
	"context"
	"encoding/json"

	"github.com/toolfault/toolfault/call"
)

// Phase says where in a call a kind acts, and so whether the tool runs.
type Phase string

const (
	// Before kinds stop the call: the tool does not run.
	Before Phase = "before"
	// After kinds let the tool run, and change its reply.
	After Phase = "after"
	// Around kinds change how the call is delivered. The tool runs.
	Around Phase = "around"
)

// A Kind describes one way to break a call.
type Kind struct {
	Name    string  `json:"name"`
	Aliases []Alias `json:"aliases,omitempty"`
	Phase   Phase   `json:"phase"`
	// Summary is what the agent sees, and StandsFor the real failure behind it.
	Summary   string   `json:"summary"`
	StandsFor string   `json:"stands_for"`
	Options   []Option `json:"options,omitempty"`
	// Example is a fault of this kind, as a config file holds it.
	Example string `json:"example"`

	act func(context.Context, *firing) call.Reply
	// callsOnly kinds make up a text, for which lists and handshakes have no place.
	callsOnly bool
}

// An Alias is another name for a kind, which may imply options.
type Alias struct {
	Name    string                     `json:"name"`
	Implies map[string]json.RawMessage `json:"implies,omitempty"`
}

// Kinds returns every kind. Parsing, help and the reference page all read this table.
func Kinds() []Kind {
	return []Kind{
		{
			Name: "timeout", Aliases: []Alias{{Name: "timeout_before_commit"}}, Phase: Before, act: timeout,
			Summary:   "a timeout error, after an optional wait",
			StandsFor: "a request that expired in a queue before any work began",
			Options:   append(waitOptions(0, 0), errorOptions(asToolError)...),
			Example:   "{kind: timeout, min_ms: 2000, max_ms: 5000}",
		},
		{
			Name: "network_error", Phase: Before, act: networkError,
			Summary:   "a network error",
			StandsFor: "a backend that refuses connections",
			Options:   errorOptions(asToolError),
			Example:   "{kind: network_error, as: rpc_error}",
		},
		{
			Name: "execution_error", Phase: Before, act: executionError,
			Summary:   "the tool's own failure",
			StandsFor: "an unhandled exception in the tool's code",
			Options:   errorOptions(asToolError),
			Example:   "{kind: execution_error, message: database is locked}",
		},
		{
			Name: "validation_error", Phase: Before, act: validationError,
			Summary:   "a rejection of its arguments",
			StandsFor: "an API whose rules are stricter than its published schema",
			Options:   errorOptions(asToolError),
			Example:   "{kind: validation_error, message: date must be in the future}",
		},
		{
			Name: "http_error", Aliases: []Alias{statusAlias("500"), statusAlias("502")}, Phase: Before, act: httpError,
			Summary:   "an HTTP error status",
			StandsFor: "a gateway with no healthy server behind it",
			Options: append([]Option{
				integerOption("status_code", 503, 400, 599, "the HTTP status", func(f *Fault) any { return &f.StatusCode }),
			}, errorOptions(asHTTP)...),
			Example: "{kind: http_error, status_code: 502}",
		},
		{
			Name: "timeout_after_commit", Phase: After, act: timeoutAfterCommit,
			Summary:   "a timeout error, though the call succeeded",
			StandsFor: "a write that landed while its reply was lost",
			Options:   append(waitOptions(0, 0), errorOptions(asToolError)...),
			Example:   "{kind: timeout_after_commit}",
		},
		{
			Name: "corrupt_values", Phase: After, act: corruptValues,
			Summary:   "junk of any type in place of values",
			StandsFor: "a broken serializer, or a bad row in a cache",
			Options:   []Option{ratioOption("the share of values to replace", "corrupt_ratio"), pathsOption()},
			Example:   "{kind: corrupt_values, ratio: 1, paths: ['flights.#.price']}",
		},
		{
			Name: "truncate_fields", Phase: After, act: truncateFields,
			Summary:   "strings cut short",
			StandsFor: "a column or a buffer that is too narrow for its data",
			Options: []Option{
				integerOption("max_length", 10, 0, 1<<30, "how many characters of each string to keep", func(f *Fault) any { return &f.MaxLength }),
				pathsOption(),
			},
			Example: "{kind: truncate_fields, max_length: 4}",
		},
		{
			Name: "remove_fields", Phase: After, act: removeFields,
			Summary:   "a result with fields missing",
			StandsFor: "a new API version, or a token that may not read every field",
			Options:   []Option{ratioOption("the share of fields to remove", "remove_ratio"), pathsOption()},
			Example:   "{kind: remove_fields, paths: [booking.reference]}",
		},
		{
			Name: "wrong_content", Phase: After, act: wrongContent, callsOnly: true,
			Summary:   "other text in place of the result",
			StandsFor: "a maintenance page or another request's answer, passed on as a success",
			Options:   []Option{bodyOption("the text, in place of the usual one")},
			Example:   "{kind: wrong_content, body: Please sign in to continue.}",
		},
		{
			Name: "large_response", Phase: After, act: largeResponse, callsOnly: true,
			Summary:   "a huge text in place of the result",
			StandsFor: "a query with no limit, or a log dumped whole",
			Options: []Option{
				integerOption("size_bytes", 1<<20, 1, 1<<28, "the size of the text", func(f *Fault) any { return &f.SizeBytes }),
				bodyOption("the text to repeat, in place of log lines"),
			},
			Example: "{kind: large_response, size_bytes: 5000000}",
		},
		{
			Name: "schema_violation", Aliases: []Alias{{Name: "bad_schema"}}, Phase: After, act: schemaViolation,
			Summary:   "valid JSON that is no valid result",
			StandsFor: "a server that builds its replies by hand and gets their shape wrong",
			Example:   "{kind: schema_violation}",
		},
		{
			Name: "invalid_json", Phase: After, act: invalidJSON,
			Summary:   "a message that doesn't parse",
			StandsFor: "a reply put together from strings, with no JSON encoder",
			Example:   "{kind: invalid_json}",
		},
		{
			Name: "empty_response", Phase: After, act: emptyResponse,
			Summary:   "an empty message",
			StandsFor: "a proxy that answers 200 and loses the body",
			Example:   "{kind: empty_response}",
		},
		{
			Name: "latency", Aliases: []Alias{{Name: "latency_spike"}}, Phase: Around, act: latency,
			Summary:   "the real reply, late",
			StandsFor: "a cold start, or an overloaded backend",
			Options:   waitOptions(1000, 3000),
			Example:   "{kind: latency, min_ms: 5000, max_ms: 15000}",
		},
	}
}

func statusAlias(status string) Alias {
	return Alias{Name: "http_" + status, Implies: map[string]json.RawMessage{"status_code": json.RawMessage(status)}}
}
