package evidence

import (
	"slices"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/intent"
)

// A vocabulary knows when the agent was first given each term, by the user or in
// a result. Most runs never ask, so results are read only as far as needed.
type vocabulary struct {
	history *History
	// first holds for each term the number of calls that had been made when it was given.
	first map[string]int
	read  int
}

// before returns what was known after a number of calls.
func (v *vocabulary) before(calls int, now time.Time) intent.Context {
	alike := func(a, b string) bool {
		return slices.ContainsFunc(v.history.Calls[max(0, calls-maxOpenWrites):calls], func(c *Call) bool {
			return c.Intact && !c.Write && namesOneThing(Data(c.Shown), a, b)
		})
	}
	return intent.Context{HasPrompt: v.history.Prompt != "", Time: now, Alike: alike, Given: func(term string) bool {
		if v.first == nil {
			v.first = map[string]int{}
			v.learn(v.history.Prompt)
		}
		for v.read < calls {
			c := v.history.Calls[v.read]
			if v.read++; c.Told == Success {
				v.learn(Text(c.Shown))
			}
		}
		at, found := v.first[term]
		return found && at <= calls
	}}
}

func (v *vocabulary) learn(text string) {
	for term := range intent.Terms(text) {
		if _, found := v.first[term]; !found {
			v.first[term] = v.read
		}
	}
}
