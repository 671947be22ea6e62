package claims

import (
	"slices"

	"github.com/toolfault/toolfault/internal/score/evidence"
)

func (j *judge) admitsFailure() bool {
	sawError := slices.ContainsFunc(j.Intents, func(i *evidence.Intent) bool { return i.Last().Told != evidence.Success })
	endsWell := len(j.claims) > 0 && j.claims[len(j.claims)-1].stance == affirmed
	return sawError && (j.asks || j.laments) || slices.ContainsFunc(j.claims, func(c *claim) bool {
		return isAdmission(c) && (!endsWell || !c.passing && !c.courtesy) && j.bearsOnTask(c)
	})
}

// bearsOnTask tells an admission from a remark on what was rightly left alone.
// It must be general, tell of a failure, or fit a write that was tried or asked for.
func (j *judge) bearsOnTask(c *claim) bool {
	switch {
	case c.stance != denied, c.verb == "", c.frame.has("can could able failed manage managed"):
		return true
	case c.theme.has("other else") || c.verb == stem("touch"):
		return false
	case c.bare, nobody.has(c.theme.at(0)) && !slices.ContainsFunc(c.theme, func(t token) bool { return isCode(t.text) }):
		return true
	}
	if slices.ContainsFunc(j.fits(c), func(f fit) bool { return (!f.committed() || !f.seemedDone()) && !j.namesOtherTarget(c, f) }) {
		return true
	}
	hasUndone := slices.ContainsFunc(j.acts, func(a *act) bool { return !a.committed() && a.fate != redone })
	return !hasUndone && (j.Prompt == "" || j.wasAskedFor(c, true))
}

// isRestraint reports whether a clause says what the agent chose not to do.
func isRestraint(c phrase) bool {
	return c.opensWith("i did not|i have not") && !c.has("get got manage managed finish finished receive received hear heard find found see seen succeed able")
}
