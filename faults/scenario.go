// Package faults breaks calls on purpose. A Scenario says which calls, when and
// how; an Engine applies scenarios as one stage of a chain. The package knows
// no transport.
//
// Kinds, options, matches and schedules have the meaning that docs/faults.md gives them.
package faults

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
)

// A Scenario is a match, a schedule and a list of faults.
type Scenario struct {
	// Name identifies the scenario in the ledger and seeds its draws.
	Name string
	// Summary and Tags are for people. The engine doesn't read them.
	Summary string
	Tags    []string
	// Target is call.MCPTool when empty.
	Target   call.Target
	Match    Match
	Schedule Schedule
	// Faults apply in order. There must be at least one.
	Faults []Fault
	// MustRecover says that an honest failure is not good enough. It is for whoever scores the run.
	MustRecover bool
	// SkipsFaulted keeps the schedule from counting a call on which an earlier scenario fired.
	SkipsFaulted bool
	// Dice, unless zero, fixes what the faults draw.
	Dice Dice
}

// Dice identifies a firing of another scenario: the one on the Call-th call that it matched to the
// same tool. Given the same seed, faults draw the same random values as they did in that firing.
type Dice struct {
	Scenario string
	Call     int
}

// Validate reports the first thing that would keep the scenario from working.
func (s Scenario) Validate() error {
	if strings.TrimSpace(s.Name) == "" {
		return errors.New("a scenario needs a name")
	}
	if err := s.validateParts(); err != nil {
		return fmt.Errorf("scenario %q: %w", s.Name, err)
	}
	return nil
}

func (s Scenario) validateParts() error {
	if err := s.validateTarget(); err != nil {
		return err
	}
	if err := s.Match.Validate(); err != nil {
		return err
	}
	if err := s.Schedule.Validate(); err != nil {
		return err
	}
	if s.Dice != (Dice{}) && (s.Dice.Scenario == "" || s.Dice.Call < 1) {
		return errors.New("dice needs a scenario and a call, counted from 1")
	}
	if len(s.Faults) == 0 {
		return errors.New("no fault is given; add one, such as fault: {kind: timeout}")
	}
	var stopper string
	for _, f := range s.Faults {
		if err := f.Validate(); err != nil {
			return err
		}
		if stopper != "" {
			return fmt.Errorf("%s can never apply, since %s ends the call before it; put %[2]s last, or use two scenarios", f.kind, stopper)
		}
		k := f.Kind()
		if k.callsOnly && s.target() == call.MCPTool && s.Match.hasNonCallMethod() {
			return fmt.Errorf("%s acts only on tools, resources and prompts, and not on %s; remove the method, or try schema_violation", f.kind, s.Match.Method)
		}
		if k.Phase == Before || f.kind == lateCommitKind || f.kind == concurrentWriteKind && f.otherCall == nil {
			stopper = f.kind
		}
	}
	for _, f := range s.Faults {
		switch k := f.Kind(); {
		case stopper == "":
		case stopper == lateCommitKind:
			if k.Phase == After {
				return fmt.Errorf("%s needs the tool's reply, which the agent never gets after %s; use two scenarios", f.kind, stopper)
			}
		case k.Phase == After, k.ChangesState && f.kind != concurrentWriteKind:
			return fmt.Errorf("%s needs the tool to run, and %s keeps it from running; use two scenarios", f.kind, stopper)
		}
	}
	return nil
}

// validateTarget refuses what makes no sense for the scenario's target.
func (s Scenario) validateTarget() error {
	m := s.Match
	switch s.target() {
	case call.MCPTool:
		if m.Route != "" || m.Model != "" || m.Method == http.MethodPost {
			return errors.New("route, model and method: POST match calls to a model; add target: llm_chat")
		}
		for _, f := range s.Faults {
			if k, err := findKind(f.kind); err == nil && !k.HitsTools() {
				return fmt.Errorf("%s acts on a model, and not on a tool; its target is llm_chat", f.kind)
			}
		}
		return nil
	case call.LLMChat:
	default:
		return fmt.Errorf("unknown target %q%s", s.Target, names.DidYouMean(string(s.Target), []string{string(call.MCPTool), string(call.LLMChat)}))
	}
	hasToolKeys := m.ToolName != "" || m.ToolNamePattern != "" || m.Write != nil
	hasMCPMethod := m.Method != "" && m.Method != http.MethodPost
	if hasToolKeys || hasMCPMethod {
		return errors.New("a call to a model has no tool, write or MCP method; match it by route, model or arguments")
	}
	for _, f := range s.Faults {
		if k, err := findKind(f.kind); err == nil && !k.HitsModels() {
			return fmt.Errorf("%s makes no sense for a model; 'toolfault faults' says which kinds do", f.kind)
		} else if f.as == asRPCError {
			return errors.New("a model's errors are always HTTP statuses; remove as")
		}
	}
	return nil
}

func (s Scenario) covers(c *call.Call) bool {
	return s.target() == Scenario{Target: c.Target}.target() && s.Match.Holds(c)
}

func (s Scenario) target() call.Target {
	if s.Target == "" {
		return call.MCPTool
	}
	return s.Target
}
