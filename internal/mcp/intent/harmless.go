package intent

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// uniqueThings go by their name, so that to add one is to see that it is there.
const uniqueThings = "directory dir branch bucket queue topic namespace label labels tag tags reaction member members group collaborator watcher assignee role"

// harmlessByName says No only where the name or the arguments show that each call
// adds something. It is never sure of the opposite: update_stock may set a count, or add to it.
func (c *Change) harmlessByName(words []string, hasKey bool) Answer {
	has := func(list string) bool {
		return slices.ContainsFunc(c.Fields, func(f Field) bool { return hasAny(names.LetterWords(f.Name), list) })
	}
	adds := hasKey || has("amount cents delta increment inc push append adjustment") || c.extendsText() ||
		slices.ContainsFunc(c.Fields, func(f Field) bool { return f.Text == "append" })
	verb := c.Verb
	// In like_post, the last word is the thing and not the deed. What is submitted is often there already.
	if last := len(words) - 1; last > 0 && slices.IndexFunc(words, mayWrite) == last && (!alwaysWrites(words[last]) || words[last] == "add") || hasAny(words, "submit") && len(c.Fields) < 2 {
		verb = Other
	}
	switch verb {
	case Create:
		adds = adds || !hasAny(words, uniqueThings)
	case Send, Pay, Edit:
		adds = true
	case Set:
		// With no target, there is nothing to overwrite.
		adds = adds || hasAny(words, "write save put") && !slices.ContainsFunc(c.Fields, Field.isTarget)
		// An update may carry a comment, which is added to those before it.
		adds = adds || !hasAny(words, "comment") && slices.ContainsFunc(c.Fields, func(f Field) bool { return strings.HasPrefix(f.Name, "comment.") })
	case Other:
		adds = adds || has("quantity qty shares body message text comment title subject summary") && !hasAny(words, "type fill")
		adds = adds || hasAny(words, "run start dispatch") && hasAny(words, "workflow pipeline job")
	case Remove:
	}
	return min(Maybe, yesIf(!adds))
}

// extendsText reports whether an edit keeps the text that it replaces, and so applies again.
func (c *Change) extendsText() bool {
	for i, old := range c.Fields {
		if i+1 < len(c.Fields) && hasAny(old.lastName(), "old new find search replace replacement") && hasAny(c.Fields[i+1].lastName(), "old new find search replace replacement") {
			if other := c.Fields[i+1].Text; strings.Contains(other, old.Text) || strings.Contains(old.Text, other) {
				return true
			}
		}
	}
	return false
}

// Harmless says whether doing all of the action twice leaves the same state as doing it once.
func (a Action) Harmless() Answer {
	harmless := Yes
	for _, c := range a.Changes {
		harmless = min(harmless, c.Harmless)
	}
	return harmless
}
