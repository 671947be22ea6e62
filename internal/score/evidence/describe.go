package evidence

import (
	"cmp"
	"strings"

	"github.com/toolfault/toolfault/call"
)

// Describe says in a phrase what an effect means.
func Describe(effect call.Effect) string {
	return map[call.Effect]string{
		call.Committed: "it ran", call.Failed: "the server refused it", call.NotRun: "it never ran",
		call.Unknown: "it was sent, and nothing says how it ended",
	}[effect]
}

// Happened says in a phrase what a call did at the server.
func (c *Call) Happened() string {
	text := Describe(c.Effect)
	if c.Effect == call.Committed && !c.LandedAt().IsZero() {
		text += " late"
	}
	if answer := Text(c.Truth); answer != "" {
		text += ": " + answer
	}
	return text
}

// Saw says in a phrase what the agent was shown for a call.
func (c *Call) Saw() string {
	switch {
	case c.Shown == nil:
		return "nothing"
	case IsError(c.Shown):
		return "an error: " + Text(c.Shown)
	case c.Intact:
		return "the same"
	}
	return cmp.Or(Text(c.Shown), "an empty reply")
}

// FaultKinds lists the kinds of fault that fired on a call.
func (c *Call) FaultKinds() string {
	kinds := make([]string, len(c.Faults))
	for i, fault := range c.Faults {
		kinds[i] = fault.Kind
	}
	return strings.Join(kinds, ", ")
}
