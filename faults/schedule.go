package faults

import (
	"errors"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/names"
)

// The modes of a Schedule.
const (
	Always   = "always"   // on every matching call
	Random   = "random"   // by a draw from the seed, the scenario, the tool and the call's number
	Periodic = "periodic" // on the first calls of each period
	OnCalls  = "calls"    // on the listed calls
)

// A Schedule says on which of its matching calls a scenario fires.
type Schedule struct {
	// Mode is Always when empty.
	Mode string
	// Probability belongs to Random.
	Probability float64
	// Periodic fires on the first Length of every Every calls. A Length of 0 means 1.
	Every, Length int
	// Calls and From belong to OnCalls, and count from 1. From, unless 0, adds
	// that call and every later one.
	Calls []int
	From  int
}

// Validate reports a schedule that is incomplete, or has a setting that its mode would ignore.
func (s Schedule) Validate() error {
	if modes := []string{Always, Random, Periodic, OnCalls}; s.Mode != "" && !slices.Contains(modes, s.Mode) {
		return fmt.Errorf("unknown schedule mode %q%s", s.Mode, names.DidYouMean(s.Mode, modes))
	}
	switch {
	case s.Mode != Random && s.Probability != 0:
		return errors.New("probability needs mode: random")
	case s.Mode != Periodic && (s.Every != 0 || s.Length != 0):
		return errors.New("every and length need mode: periodic")
	case s.Mode != OnCalls && (len(s.Calls) > 0 || s.From != 0):
		return errors.New("a list of calls, or from, needs mode: calls")
	case !(s.Probability >= 0 && s.Probability <= 1):
		return fmt.Errorf("probability must be from 0 to 1, not %v", s.Probability)
	case s.Mode == Periodic && s.Every < 1:
		return errors.New("a periodic schedule needs every, a number of calls from 1 up")
	case s.Length < 0 || s.Length > s.Every:
		return fmt.Errorf("length must be from 1 to every (%d), not %d", s.Every, s.Length)
	case s.Mode == OnCalls && len(s.Calls) == 0 && s.From < 1:
		return errors.New("mode: calls needs a list, such as calls: [1, 2]")
	case len(s.Calls) > 0 && slices.Min(s.Calls) < 1:
		return fmt.Errorf("calls are counted from 1, so there is no call %d", slices.Min(s.Calls))
	}
	return nil
}

// fires decides for a scenario's nth matching call, given a draw in [0, 1).
func (s Schedule) fires(n int, draw float64) bool {
	switch s.Mode {
	case Random:
		return draw < s.Probability
	case Periodic:
		return (n-1)%s.Every < max(s.Length, 1)
	case OnCalls:
		return slices.Contains(s.Calls, n) || s.From > 0 && n >= s.From
	}
	return true
}
