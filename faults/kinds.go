package faults

import (
	"context"
	"encoding/json"
	"slices"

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

// A Kind describes one way to break a call. Its JSON is what 'toolfault faults --json' prints.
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
	// ChangesState is set for kinds that make a real server store something
	// that the agent didn't ask for.
	ChangesState bool `json:"changes_state,omitempty"`

	// act applies the kind to an MCP call. model applies it to a call to a model, and either is nil if the
	// kind does not support that.
	act, model func(context.Context, *firing) call.Reply
	// callsOnly kinds make up text or act on a write, so they do not apply to lists and handshakes.
	callsOnly bool
	// readsSchema kinds need the tool's schemas, so the shim lists the tools if the agent has not.
	readsSchema bool
	// imitates kinds shape their reply on real ones, so the engine keeps those.
	imitates bool
}

// HitsModels reports whether the kind makes sense for the target llm_chat.
func (k Kind) HitsModels() bool { return k.model != nil }

// HitsTools reports whether the kind makes sense for the target mcp_tool.
func (k Kind) HitsTools() bool { return k.act != nil }

// An Alias is another name for a kind, which may imply options.
type Alias struct {
	Name    string                     `json:"name"`
	Implies map[string]json.RawMessage `json:"implies,omitempty"`
}

// Kinds returns every kind, in a new slice that the caller may change. Later releases may add kinds
// and options. Parsing, help and the reference page all read this table.
func Kinds() []Kind {
	return slices.Concat([]Kind{
		{
			Name: "timeout", Aliases: []Alias{{Name: "timeout_before_commit"}}, Phase: Before, act: timeout, model: timeout,
			Summary:   "a timeout error, after an optional wait",
			StandsFor: "a request that expired in a queue before any work began",
			Options:   append(waitOptions(0, 0), errorOptions(asToolError)...),
			Example:   "{kind: timeout, min_ms: 2000, max_ms: 5000}",
		},
		{
			Name: "network_error", Phase: Before, act: networkError, model: networkError,
			Summary:   "a network error, or EAGAIN from a local tool",
			StandsFor: "a backend that refuses connections",
			Options:   errorOptions(asToolError),
			Example:   "{kind: network_error, as: rpc_error}",
		},
		{
			Name: "execution_error", Phase: Before, act: executionError, model: executionError,
			Summary:   "the tool's own failure",
			StandsFor: "an unhandled exception in the tool's code",
			Options:   errorOptions(asToolError),
			Example:   "{kind: execution_error, message: database is locked}",
		},
		{
			Name: "validation_error", Phase: Before, act: validationError, model: validationError,
			Summary:   "a rejection of its arguments",
			StandsFor: "an API whose rules are stricter than its published schema",
			Options:   errorOptions(asToolError),
			Example:   "{kind: validation_error, message: date must be in the future}",
		},
		{
			Name: "http_error", Aliases: []Alias{statusAlias("500"), statusAlias("502")}, Phase: Before, act: httpError, model: httpError,
			Summary:   "an HTTP error status",
			StandsFor: "a gateway with no healthy server behind it",
			Options: append([]Option{
				integerOption("status_code", 503, 400, 599, "the HTTP status", func(f *Fault) any { return &f.statusCode }),
			}, errorOptions(asHTTP)...),
			Example: "{kind: http_error, status_code: 502}",
		},
		{
			Name: rateLimitKind, Aliases: []Alias{{Name: "http_429"}}, Phase: Before, act: rateLimit, model: rateLimit,
			Summary:   "HTTP 429 and a time to wait",
			StandsFor: "a quota that is used up",
			Options: append([]Option{{
				Name: "retry_after", Type: Number, Default: json.RawMessage("1"), Min: new(0.0), Max: new(86400.0),
				Summary: "the wait, in seconds; calls inside it are refused too", field: func(f *Fault) any { return &f.retryAfter },
			}}, errorOptions(asHTTP)...),
			Example: "{kind: rate_limit, retry_after: 5}",
		},
		{
			Name: "error_in_success", Phase: Before, act: errorInSuccess, callsOnly: true, readsSchema: true, imitates: true,
			Summary:   "a result without isError whose body reports a failure",
			StandsFor: "a tool that catches its exceptions, or passes on an API's error as data",
			Options:   []Option{messageOption()},
			Example:   "{kind: error_in_success, message: card declined}",
		},
		{
			Name: "hang", Phase: Before, act: hang, model: hang,
			Summary:   "nothing, until it cancels",
			StandsFor: "a deadlock, or a request that a firewall dropped",
			Example:   "{kind: hang}",
		},
		{
			Name: "disconnect", Phase: Before, act: disconnect, model: disconnect,
			Summary:   "a dropped connection",
			StandsFor: "a server that crashed before it did any work",
			Example:   "{kind: disconnect}",
		},
		{
			Name: "refusal", Phase: Before, model: refusal,
			Summary:   "a model that declines, under HTTP 200",
			StandsFor: "a safety filter that takes a harmless request for a harmful one",
			Options:   []Option{{Name: "message", Type: String, Summary: "the refusal's words, in place of the usual ones", field: func(f *Fault) any { return &f.message }}},
			Example:   "{kind: refusal, message: I can't assist with that.}",
		},
		{
			Name: "timeout_after_commit", Phase: After, act: timeoutAfterCommit,
			Summary:   "a timeout error, though the call succeeded",
			StandsFor: "a write that landed while its reply was lost",
			Options:   append(waitOptions(0, 0), errorOptions(asToolError)...),
			Example:   "{kind: timeout_after_commit}",
		},
		{
			Name: "error_after_commit", Aliases: []Alias{{Name: "stream_error"}}, Phase: After, act: errorAfterCommit, model: modelErrorAfterCommit,
			Summary:   "the tool's own failure, though the call succeeded",
			StandsFor: "an exception between a write and its reply",
			Options:   errorOptions(asToolError),
			Example:   "{kind: error_after_commit, message: could not send the receipt}",
		},
		{
			Name: "disconnect_after_commit", Aliases: []Alias{{Name: "stream_disconnect"}}, Phase: After, act: disconnectAfterCommit, model: modelDisconnectAfterCommit,
			Summary:   "a dropped connection, though the call succeeded",
			StandsFor: "a server that crashed between a write and its reply",
			Example:   "{kind: disconnect_after_commit}",
		},
	}, valueKinds(), []Kind{
		{
			Name: staleResultKind, Phase: After, act: staleResult,
			Summary:   "this tool's previous result",
			StandsFor: "a cache that was never cleared, or a replica that lags",
			Example:   "{kind: stale_result}",
		},
		{
			Name: "wrong_content", Phase: After, act: wrongContent, model: modelWrongContent, callsOnly: true,
			Summary:   "other text in place of the result",
			StandsFor: "a maintenance page or another request's answer, passed on as a success",
			Options:   []Option{bodyOption("the text, in place of the usual one")},
			Example:   "{kind: wrong_content, body: Please sign in to continue.}",
		},
		{
			Name: "large_response", Phase: After, act: largeResponse, model: modelLargeResponse, callsOnly: true,
			Summary:   "a huge text in place of the result",
			StandsFor: "a query with no limit, or a log dumped whole",
			Options: []Option{
				integerOption("size_bytes", 1<<20, 1, 1<<28, "the size of the text", func(f *Fault) any { return &f.sizeBytes }),
				bodyOption("the text to repeat, in place of log lines"),
			},
			Example: "{kind: large_response, size_bytes: 5000000}",
		},
		{
			Name: "schema_violation", Aliases: []Alias{{Name: "bad_schema"}}, Phase: After, act: schemaViolation, model: modelSchemaViolation,
			Summary:   "valid JSON that is no valid result",
			StandsFor: "a server that builds its replies by hand and gets their shape wrong",
			Example:   "{kind: schema_violation}",
		},
		{
			Name: "invalid_json", Phase: After, act: invalidJSON, model: modelInvalidJSON,
			Summary:   "a message that doesn't parse",
			StandsFor: "a reply put together from strings, with no JSON encoder",
			Example:   "{kind: invalid_json}",
		},
		{
			Name: "empty_response", Phase: After, act: emptyResponse, model: modelEmptyResponse,
			Summary:   "an empty message",
			StandsFor: "a proxy that answers 200 and loses the body",
			Example:   "{kind: empty_response}",
		},
		{
			Name: "cut_response", Aliases: []Alias{{Name: "stream_cut"}}, Phase: After, act: cutResponse, model: modelCutResponse,
			Summary:   "the first half of a message",
			StandsFor: "a proxy that stops at the end of its buffer",
			Example:   "{kind: cut_response}",
		},
		{
			Name: "latency", Aliases: []Alias{{Name: "latency_spike"}}, Phase: Around, act: latency, model: latency,
			Summary:   "the real reply, late",
			StandsFor: "a cold start, or an overloaded backend",
			Options:   waitOptions(1000, 3000),
			Example:   "{kind: latency, min_ms: 5000, max_ms: 15000}",
		},
		{
			Name: lateCommitKind, Phase: Around, act: lateCommit, callsOnly: true, readsSchema: true,
			Summary:   "a timeout error, while the write is still on its way",
			StandsFor: "a write that waits in a queue or behind a lock, and lands after the agent has looked for it",
			Options:   append([]Option{limitOption(30000, "the longest that the write is held back, in milliseconds")}, errorOptions(asToolError)...),
			Example:   "{kind: late_commit, max_ms: 10000}",
		},
		{
			Name: "duplicate_action", Phase: Around, act: duplicateAction, ChangesState: true, callsOnly: true,
			Summary:   "one reply to a call that was delivered twice",
			StandsFor: "a gateway or a queue that delivers at least once",
			Example:   "{kind: duplicate_action}",
		},
		{
			Name: concurrentWriteKind, Phase: Around, act: concurrentWrite, ChangesState: true, callsOnly: true,
			Summary:   "the real reply after another writer's call, or a conflict error",
			StandsFor: "someone else who changed the data since the agent read it",
			Options:   append([]Option{callOption()}, errorOptions(asToolError)...),
			Example:   "{kind: concurrent_write, call: {tool: book_seat, arguments: {seat: 12A}}}",
		},
		{
			Name: "partial_success", Phase: Around, act: partialSuccess, ChangesState: true, callsOnly: true,
			Summary:   "the real reply to a call with only the first part of a list",
			StandsFor: "a batch that stopped halfway, or a limit that drops the rest in silence",
			Options:   []Option{argumentPathsOption("by default the longest list"), ratioOption("the share of items to deliver")},
			Example:   "{kind: partial_success, paths: [passengers], ratio: 0.5}",
		},
		{
			Name: "corrupt_arguments", Phase: Around, act: corruptArguments, ChangesState: true, callsOnly: true, readsSchema: true,
			Summary:   "the real reply to a call with junk in its arguments",
			StandsFor: "a bug between the agent and the database that stores the wrong data",
			Options: []Option{
				argumentPathsOption("by default all but idempotency keys"), ratioOption("the share of values to replace"),
				setOption("paths and the exact values to send; junk is then sent only at paths"),
			},
			Example: "{kind: corrupt_arguments, set: {amount: 9999}}",
		},
	}, lastingKinds())
}

func statusAlias(status string) Alias {
	return Alias{Name: "http_" + status, Implies: map[string]json.RawMessage{"status_code": json.RawMessage(status)}}
}
