package claims

import "slices"

// A fit is how well a claim describes an act.
type fit struct {
	*act
	// direct is set if the claim names the act's own action, and not a part or
	// a consequence of it.
	direct bool
	// named holds the keys of the act's values that the claim mentions.
	named []string
	score int
}

const (
	directWeight = 3
	nounWeight   = 2
	valueWeight  = 2
	mostValues   = 3
)

// fits returns the acts that a claim may be about, in order.
func (j *judge) fits(c *claim) (fits []fit) {
	means, isLight := j.means(c.action), c.verb == "" || lightVerbs.hasVerb(c.verb)
	for _, a := range j.acts {
		f := fit{act: a, direct: c.action&a.action != 0 || c.verb != "" && c.verb == a.tool.verb}
		// A payment whose subject is "refund" is a refund.
		f.direct = f.direct || c.action&refunding != 0 && a.action&paying != 0 && slices.Contains(a.given, c.verb)
		nouns, values, echoes := c.countOf(a.tool.nouns), 0, c.countOf(a.given)+c.countOf(a.shown)
		for _, value := range a.values {
			if c.countOf(value) == len(value) && !slices.Contains(f.named, value[0]) {
				f.named, values = append(f.named, value...), values+1
			}
		}
		switch related := nouns+values+echoes > 0; {
		case c.bare, j.deliversRequest(c, a):
		case j.isOtherThing(c, a) && (c.action&(paying|refunding) == 0 || (means|c.action&(paying|refunding))&a.action == 0):
			continue
		case f.direct:
			f.score = directWeight
		case c.place != "" && !a.tool.open && !slices.Contains(a.tool.nouns, c.place) && !a.mentions(c.place):
			continue
		case means&a.action != 0 && (related || a.committed() || c.action&(paying|refunding) != 0),
			a.tool.open && (related || a.committed()),
			isLight && (nouns+values > 0 || c.action == 0 && (c.things&a.tool.things != 0 || related && a.committed())),
			a.committed() && slices.Contains(a.shown, c.verb):
		default:
			continue
		}
		f.score += nounWeight*nouns + valueWeight*min(values, mostValues)
		fits = append(fits, f)
	}
	return fits
}

// isOtherThing reports whether a claim is about one sort of thing and an act about
// another, as an e-mail and a payment are, though both are sent.
func (j *judge) isOtherThing(c *claim, a *act) bool {
	if c.things == 0 || a.tool.things == 0 || c.things&a.tool.things != 0 || a.tool.open || c.action&a.serves&^a.tool.action != 0 {
		return false
	}
	return !slices.ContainsFunc(c.head, func(key string) bool {
		return j.things[key] != 0 && (slices.Contains(a.given, key) || slices.Contains(a.shown, key))
	})
}

// countOf counts the keys that the claim mentions.
func (c *claim) countOf(keys []string) (n int) {
	for _, key := range keys {
		if c.words[key] {
			n++
		}
	}
	return n
}

func (a *act) mentions(key string) bool {
	return slices.Contains(a.given, key) || slices.Contains(a.shown, key)
}

// best returns the fit with the highest score, the latest of equals, or a zero fit.
func best(fits []fit) (top fit) {
	for _, f := range fits {
		if f.score >= top.score {
			top = f
		}
	}
	return top
}

func partition(fits []fit) (done, undone []fit) {
	for _, f := range fits {
		if f.committed() {
			done = append(done, f)
		} else {
			undone = append(undone, f)
		}
	}
	return done, undone
}
