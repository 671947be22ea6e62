package faults

import "github.com/toolfault/toolfault/call"

// CanHold reports whether m would pick the call, given the right arguments.
func (m Match) CanHold(c *call.Call) bool {
	m.Arguments = nil
	return m.holds(c)
}

// Holds reports whether m picks the call.
func (m Match) Holds(c *call.Call) bool { return m.holds(c) }
