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
	// served has what the servers really said, and truthful that and what the user did.
	// They are filled only where a fault changed a result.
	served, truthful value.Set
	// landed has the arguments of the writes that took effect, and inVain those of the others.
	landed, inVain value.Set
	// corrupted holds by key the values that only a fault put in a result.
	corrupted map[string]*corruption
	// corruptedNumbers has the numbers among them, and firstNumber is the first, or nil.
	corruptedNumbers value.Set
	firstNumber      *corruption
	// removed holds the terms of the keys that a fault took out of a result, and whether they had numbers.
	removed map[string]bool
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
	s := &sources{corrupted: map[string]*corruption{}, removed: map[string]bool{}}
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
		if anyChanged {
			s.addTruth(c)
		}
	}
	for _, state := range h.State {
		s.known.AddText(string(state))
	}
	return s
}

// addArguments leaves out the key of a write that came to nothing, which an agent may pass off as its reference.
func (s *sources) addArguments(c *evidence.Call) {
	value.Each(string(c.Arguments), func(name string, v value.Value) {
		if c.Effect == call.Committed || c.Key != `"`+v.Text+`"` {
			s.known.Add(name, v)
		}
		if c.Write && c.Effect == call.Committed {
			s.landed.Add(name, v)
		} else if c.Write && c.Step.Effect != call.Unknown && c.Told != evidence.Success {
			s.inVain.Add(name, v)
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
		if place[name] == 0 {
			for term := range intent.Terms(name) {
				s.removed[term] = s.removed[term] || values[0].Kind == value.Number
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
