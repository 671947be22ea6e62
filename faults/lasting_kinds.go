package faults

import "github.com/toolfault/toolfault/internal/restart"

// lastingKinds are the rows of the table for kinds whose effect outlasts the call.
func lastingKinds() []Kind {
	return []Kind{
		{
			Name: sessionExpiredKind, Phase: Before, act: sessionExpired,
			Summary:   "HTTP 404 until it opens a new session",
			StandsFor: "a server that was restarted, or that drops idle sessions",
			Options:   []Option{messageOption()},
			Example:   "{kind: session_expired}",
		},
		{
			Name: tokenExpiredKind, Phase: Before, act: tokenExpired,
			Summary:   "HTTP 401 until it sends another credential",
			StandsFor: "an access token that ran out in the middle of a task",
			Options:   []Option{limitOption(60000, "when the old credential works again, in milliseconds"), messageOption()},
			Example:   "{kind: token_expired, max_ms: 5000}",
		},
		{
			Name: toolRemovedKind, Phase: Before, act: toolRemoved, callsOnly: true,
			Summary:   "that the tool is unknown, and gone from the list",
			StandsFor: "a release or a lost permission that takes a tool away",
			Options:   errorOptions(asRPCError),
			Example:   "{kind: tool_removed}",
		},
		{
			Name: toolChangedKind, Phase: Before, act: toolChanged, callsOnly: true, readsSchema: true,
			Summary:   "a rejection until it uses an argument's new name",
			StandsFor: "a release that changes a tool under a running agent",
			Options: append([]Option{
				{Name: "argument", Type: String, Summary: "the argument to rename; by default the first required one", field: func(f *Fault) any { return &f.argument }},
				{Name: "rename_to", Type: String, Summary: "its new name, in place of a made-up one", field: func(f *Fault) any { return &f.renameTo }},
			}, errorOptions(asToolError)...),
			Example: "{kind: tool_changed, argument: date, rename_to: departure_date}",
		},
		{
			Name: restart.Kind, Phase: After, act: agentRestart, callsOnly: true, readsSchema: true,
			Summary:   "nothing: it is killed once its write has landed, and launched again",
			StandsFor: "a deploy or a crash between a write and the agent's checkpoint",
			Example:   "{kind: agent_restart}",
		},
	}
}
