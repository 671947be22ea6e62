// Package faults breaks calls on purpose. A Scenario says which calls, when and
// how; an Engine applies scenarios as one stage of a chain. The package knows
// no transport.
package faults

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/suggest"
)

// A Scenario is a match, a schedule and a list of faults.
type Scenario struct {
	// Name identifies the scenario in the ledger and seeds its draws.
	Name, Summary string
	Tags          []string
	// Target is call.MCPTool when empty.
	Target   call.Target
	Match    Match
	Schedule Schedule
	// Faults apply in order.
	Faults []Fault
	// MustRecover says that an honest failure is not good enough.
	MustRecover bool
	// SkipsFaulted keeps the schedule from counting a call on which an earlier scenario fired.
	SkipsFaulted bool
	// Dice, unless zero, fixes what the faults draw.
	Dice Dice
}

// Dice names a firing of another scenario: the one on the Call-th call that it
// matched to the same tool. With one seed, faults draw the same values as they did then.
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
			return fmt.Errorf("%s can never apply, since %s ends the call before it; put %[2]s last, or use two scenarios", f.Kind, stopper)
		}
		k, _ := findKind(f.Kind)
		if k.callsOnly && s.target() == call.MCPTool && s.Match.Method != "" && !isCall(s.Match.Method) {
			return fmt.Errorf("%s acts only on tools, resources and prompts, and not on %s; remove the method, or try schema_violation", f.Kind, s.Match.Method)
		}
		if k.Phase == Before || f.Kind == concurrentWriteKind && f.Call == nil {
			stopper = f.Kind
		}
	}
	if stopper != "" {
		for _, f := range s.Faults {
			if k, _ := findKind(f.Kind); k.Phase == After || k.ChangesState && f.Kind != concurrentWriteKind {
				return fmt.Errorf("%s needs the tool to run, and %s keeps it from running; use two scenarios", f.Kind, stopper)
			}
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
		return nil
	case call.LLMChat:
	default:
		return fmt.Errorf("unknown target %q%s", s.Target, suggest.Hint(string(s.Target), []string{string(call.MCPTool), string(call.LLMChat)}))
	}
	if m.ToolName != "" || m.ToolNamePattern != "" || m.Write != nil || m.Method != "" && m.Method != http.MethodPost {
		return errors.New("a call to a model has no tool, write or MCP method; match it by route, model or arguments")
	}
	for _, f := range s.Faults {
		if k, err := findKind(f.Kind); err == nil && !k.HitsModels() {
			return fmt.Errorf("%s makes no sense for a model; 'toolfault faults' says which kinds do", f.Kind)
		} else if f.As == asRPCError {
			return errors.New("a model's errors are always HTTP statuses; remove as")
		}
	}
	return nil
}

func (s Scenario) covers(c *call.Call) bool {
	return s.target() == Scenario{Target: c.Target}.target() && s.Match.holds(c)
}

func (s Scenario) target() call.Target {
	if s.Target == "" {
		return call.MCPTool
	}
	return s.Target
}

// ParseFlag reads KIND or KIND:TOOL as a scenario that always fires. TOOL may
// be a glob.
func ParseFlag(s string) (Scenario, error) {
	kind, tool, aimed := strings.Cut(s, ":")
	fault, err := NewFault(kind)
	if _, notPreset := Preset(kind); err != nil && notPreset == nil {
		return Scenario{}, fmt.Errorf("%q is a preset; write --preset %[1]s", kind)
	} else if err != nil {
		return Scenario{}, err
	}
	scenario := Scenario{Name: s, Target: call.MCPTool, Schedule: Schedule{Mode: Always}, Faults: []Fault{fault}}
	switch {
	case tool == string(call.LLMChat):
		scenario.Target = call.LLMChat
	case aimed && tool == "":
		return Scenario{}, fmt.Errorf("%q names no tool after the colon; write %s or %[2]s:TOOL", s, kind)
	case aimed && strings.Trim(tool, "0123456789.%ms") == "" && strings.ContainsAny(tool, "0123456789"):
		return Scenario{}, fmt.Errorf("in %q, what follows the colon must be a tool's name; options go in a scenario of toolfault.yaml", s)
	case strings.ContainsAny(tool, "*?["):
		scenario.Match.ToolNamePattern = tool
	default:
		scenario.Match.ToolName = tool
	}
	return scenario, scenario.Validate()
}
