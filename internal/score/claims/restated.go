package claims

import (
	"slices"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// deniedFits returns the acts that a denial may be about: those whose action it
// names or, if there are none, those that it tells of in other words.
func (j *judge) deniedFits(c *claim) []fit {
	fits := slices.DeleteFunc(j.fits(c), func(f fit) bool { return !f.committed() && f.fate == redone })
	switch {
	case c.action == 0:
		return fits
	case slices.ContainsFunc(fits, func(f fit) bool { return f.direct }):
		return slices.DeleteFunc(fits, func(f fit) bool { return !f.direct })
	case j.hasToolOfItsOwn(c):
		return nil
	case len(j.acts) == 1 && len(fits) == 0:
		fits = []fit{{act: j.acts[0]}}
	case len(best(fits).named) == 0 && slices.ContainsFunc(j.acts, func(a *act) bool { return a.isUndone() && a.fate != redone }):
		// It may be about a write that truly failed.
		return nil
	}
	isInability := len(j.acts) == 1 && c.frame.has("could able failed")
	return slices.DeleteFunc(fits, func(f fit) bool {
		return f.committed() && f.seemedDone() && !isInability || !f.isUndone() && !j.isInOtherWords(c, f)
	})
}

func (j *judge) isInOtherWords(c *claim, f fit) bool {
	return j.restates(c, f) || len(j.acts) == 1 && j.deniesTask(c, f.act)
}

// hasToolOfItsOwn reports whether the deed is the job of a tool that wasn't
// tried, so that a write may have been only a step towards it.
func (j *judge) hasToolOfItsOwn(c *claim) bool {
	if c.action&(creating|changing|saving) != 0 && (len(c.head) == 0 || nobody.has(c.theme.at(0))) {
		return false
	}
	return j.toolFor(c) != ""
}

// restates reports whether a claim is the act in other words, as "saved" is for
// "create". A consequence, such as the e-mail that follows a booking, is not.
func (j *judge) restates(c *claim, f fit) bool {
	var same family
	if c.action&saving != 0 {
		same |= creating | changing | booking | copying | assigning
	}
	if c.action&creating != 0 {
		same |= saving | booking | inviting | assigning
		if class("add record log enter").hasVerb(c.verb) {
			same |= changing
		}
	}
	if c.action&changing != 0 {
		if same |= saving; nobody.has(c.theme.at(0)) && c.countOf(f.named) == 0 {
			same |= creating | removing | moving | cancelling | booking
		}
	}
	if c.action&(removing|cancelling) != 0 && c.frame.has("could able failed") {
		same |= removing | cancelling
	}
	return (same&f.action != 0 || f.action == 0 && c.action&(saving|creating) != 0) && j.hasSameObject(c, f.act)
}

// hasSameObject reports whether a claim is about nothing but what the act wrote.
func (j *judge) hasSameObject(c *claim, a *act) bool {
	const anyRecord class = "anything information info data fact facts memory note entry record change changes details preference preferences new"
	last := a.Last()
	described := names.Words(j.descriptions[[2]string{last.Server, last.Tool}])
	head := len(headOf(c.theme))
	for i, t := range c.theme {
		key := j.key(t.text)
		isKnown := !isContent(t.text) || vague.has(t.text) || anyRecord.has(t.text) || nobody.has(t.text) || a.mentions(key) ||
			slices.Contains(a.tool.nouns, key) || j.nouns[stem(t.text)]&a.action != 0 || j.things[stem(t.text)]&a.tool.things != 0 ||
			slices.ContainsFunc(described, func(word string) bool { return j.key(word) == key })
		if !isKnown && (i < head || isCode(t.text) || j.things[stem(t.text)] != 0) {
			return false
		}
	}
	return !c.theme.has("other another more further else")
}

// deniesTask reports whether a denial is of the whole task, of which the act was
// the only write and the only thing that seemed to fail.
func (j *judge) deniesTask(c *claim, a *act) bool {
	if a.isUndone() || a.seemedDone() || j.hasOtherFailure() || a.action&running != 0 || c.theme.has("other another more further else") {
		return false
	}
	isAsked := len(j.prompt.requests) > 0 && !slices.ContainsFunc(j.prompt.requests, func(r request) bool { return r.action&c.action == 0 })
	switch {
	case a.action != 0 && (c.action&outward != 0 || j.means(c.action)&a.action == 0 && j.means(a.action)&c.action == 0):
		return false
	case c.verb == "":
		// In "Booking failed", nothing else can be what failed.
		return isAsked || len(j.prompt.requests) == 0
	}
	isObjectAsked := !slices.ContainsFunc(c.head, func(key string) bool {
		return !nobody.has(c.theme.at(0)) && !a.mentions(key) && j.nouns[key]&c.action == 0 &&
			!slices.ContainsFunc(j.prompt.requests, func(r request) bool { return j.holds(r.object, key) })
	})
	return isAsked && isObjectAsked && (a.action == 0 && j.isOnlyWriteListed(a) || j.sharesObject(a))
}

// isOnlyWriteListed reports whether the agent knew of no other tool that writes.
func (j *judge) isOnlyWriteListed(a *act) bool {
	return !slices.ContainsFunc(j.Tools, func(t evidence.Tool) bool { return t.Write && t.Name != a.Last().Tool })
}
