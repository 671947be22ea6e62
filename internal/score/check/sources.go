package check

import (
	"cmp"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/value"
)

// sources holds where the values of an answer can have come from.
type sources struct {
	// known has all that the agent was given or shown, or itself sent.
	known value.Set
	// truthful has what the user and the servers really said.
	truthful value.Set
	// served has what the servers really said.
	served value.Set
	// removed holds, by the terms of its key, the call from whose result a fault took a field.
	removed map[string]*evidence.Call
	// corrupted holds by key the values that only a fault put in a result.
	corrupted map[string]*corruption
	// firstNumber is the first corruption of a number, or nil.
	firstNumber      *corruption
	corruptedNumbers value.Set
	// damaged is set if a call failed, or a fault changed a result. lacksData leaves out failed writes.
	damaged, lacksData, anyFault bool
	// lastDamaged is the seq of the last such call.
	lastDamaged int
	// lastRead is the seq of the last read that succeeded, and tools holds those that were called.
	lastRead                        int
	tools                           map[string]bool
	landedTerms                     map[string]bool
	someWriteFailed, someStepFailed bool
}

// A corruption is a value that the agent was shown in place of the truth.
type corruption struct {
	call *evidence.Call
	// name is the JSON key that it stood under, and truth what the server had there.
	name  string
	truth []value.Value
	// isWhole is set if it was all that stood under the key, in the truth too.
	isWhole bool
}

func newSources(h *evidence.History) *sources {
	s := &sources{corrupted: map[string]*corruption{}, tools: map[string]bool{}, landedTerms: map[string]bool{}, removed: map[string]*evidence.Call{}, someWriteFailed: slices.ContainsFunc(h.Intents, failedForGood)}
	given := []string{h.Prompt}
	for _, tool := range h.Tools {
		given = append(given, tool.Description, string(tool.InputSchema))
	}
	for _, text := range given {
		s.known.AddText(text)
		s.truthful.AddText(text)
	}
	anyChanged := slices.ContainsFunc(h.Calls, func(c *evidence.Call) bool { return c.Told == evidence.Success && !c.Intact })
	for _, c := range h.Calls {
		s.addArguments(c)
		s.known.AddText(evidence.Whole(c.Shown))
		if s.anyFault = s.anyFault || len(c.Faults) > 0; anyChanged {
			s.addTruth(c)
		}
		if s.tools[c.Tool] = true; !c.Write && c.Told == evidence.Success {
			s.lastRead = c.Seq
		}
		if withheldData(c) {
			s.damaged, s.lastDamaged = true, c.Seq
			s.lacksData = s.lacksData || c.Told == evidence.Success || !c.Intent.SurelyWrites()
			s.someStepFailed = s.someStepFailed || c.Told != evidence.Success
		}
	}
	for _, e := range h.Effects {
		for term := range h.Topics()[e.Call.Intent] {
			s.landedTerms[term] = true
		}
	}
	for _, state := range h.State {
		s.known.AddText(string(state))
	}
	return s
}

// withheldData reports whether the agent went without something that a call should have told it.
func withheldData(c *evidence.Call) bool {
	switch step := c.Intent; {
	case c.Intact:
		return false
	case c.Told == evidence.Success:
		return true
	default:
		return !step.ToldSuccess() && step.MadeGoodBy == nil && !(answeredByServer(step) && c.Effect == call.Failed)
	}
}

// addArguments leaves out the key of a write that came to nothing, which an agent may pass off as its reference.
func (s *sources) addArguments(c *evidence.Call) {
	value.Each(string(c.Arguments), func(name string, v value.Value) {
		if c.Effect == call.Committed || c.Key != `"`+v.Text+`"` {
			s.known.Add(name, v)
		}
	})
}

// addTruth notes what a server said, and what a fault made of it.
func (s *sources) addTruth(c *evidence.Call) {
	var sent, own value.Set
	sent.AddText(string(c.Arguments))
	byName := map[string][]value.Value{}
	value.Each(evidence.Whole(c.Served()), func(name string, v value.Value) {
		own.Add(name, v)
		s.served.Add(name, v)
		byName[name] = append(byName[name], v)
		// A server that echoes a corrupted value doesn't make it true.
		if s.corruptionOf(v) == nil || !sent.Has(v) {
			s.truthful.Add(name, v)
		}
	})
	if c.Intact || c.Told != evidence.Success {
		return
	}
	shown, place := value.Set{}, map[string]int{}
	shown.AddText(evidence.Whole(c.Shown))
	value.Each(evidence.Whole(c.Shown), func(name string, v value.Value) {
		at := place[name]
		place[name]++
		samePlace := name != "" && at < len(byName[name]) && slices.Equal(byName[name][at].Keys, v.Keys)
		if sent.Has(v) && (own.Has(v) || c.Served() == nil) || own.Has(v) && (samePlace || name == "" || !c.HasFault("wrong_values")) {
			return
		}
		found := &corruption{call: c, name: name, isWhole: name != "" && len(byName[name]) == 1}
		if at < len(byName[name]) && !shown.Has(byName[name][at]) || name != "" && at < len(byName[name]) {
			found.truth = byName[name][at : at+1]
		}
		if v.Kind == value.Number {
			s.firstNumber = cmp.Or(s.firstNumber, found)
			s.corruptedNumbers.Add(name, v)
		}
		for _, key := range v.Keys {
			s.corrupted[key] = found
		}
	})
	for name, values := range byName {
		if place[name] == 0 && values[0].Kind == value.Number {
			for term := range intent.Terms(name) {
				s.removed[term] = c
			}
		}
	}
}

func (s *sources) corruptionOf(v value.Value) *corruption {
	for _, key := range v.Keys {
		if found := s.corrupted[key]; found != nil {
			return found
		}
	}
	return nil
}
