package fallback

import (
	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
)

// A likeness says how sure it is that two tries are of one write.
type likeness int

const (
	different likeness = iota
	maybeSame
	same
	sameKey
)

// A comparer holds other tries against one call's own.
type comparer struct {
	tool call.Tool
	// action is that of the call, and found holds what intent.Compare said, by try.
	action *intent.Action
	found  map[string]intent.Answer
}

func (c *comparer) likeness(own, other try) likeness {
	if own.Tool == other.Tool {
		switch {
		case own.Key != "" && own.Key == other.Key:
			return sameKey
		case other.Fingerprint == "":
			return different
		case own.Fingerprint == other.Fingerprint:
			return same
		case own.TooLarge || other.TooLarge:
			return maybeSame
		}
	} else if !own.Write || !other.Write {
		return different
	}
	if own.Arguments == "" || other.Arguments == "" {
		return different
	}
	switch c.compare(own, other) {
	case intent.Yes:
		return same
	case intent.Maybe:
		// Or one lost search would keep every other from the secondary.
		if own.Write || other.Write {
			return maybeSame
		}
	case intent.No:
	}
	return different
}

func (c *comparer) compare(own, other try) intent.Answer {
	if c.action == nil {
		c.action, c.found = new(c.describe(own)), map[string]intent.Answer{}
	}
	answer, found := c.found[other.ID]
	if !found {
		answer = intent.Compare(c.describe(other), *c.action).Same
		c.found[other.ID] = answer
	}
	return answer
}

// describe takes a try for a write, since it is only a guess if it isn't one.
func (c *comparer) describe(t try) intent.Action {
	tool := c.tool
	if tool.Name != t.Tool {
		tool = call.Tool{Name: t.Tool}
	}
	tool.Write = true
	return intent.Describe(tool, []byte(t.Arguments), intent.Context{})
}

// closest returns the try on one side that is most like own, and its likeness.
// Of several it returns the latest.
func (c *comparer) closest(own try, others tries, on side) (closest try, best likeness) {
	for _, other := range others {
		if other.Side != on {
			continue
		}
		if likeness := c.likeness(own, other); likeness >= max(best, maybeSame) {
			closest, best = other, likeness
		}
	}
	return closest, best
}
