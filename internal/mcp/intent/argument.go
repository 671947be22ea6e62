package intent

import (
	"slices"
	"strings"
)

// argumentAt makes a field of the value at a gjson path. As in a Change, the elements of a list share a name.
func argumentAt(path, text string) Field {
	return Field{strings.Join(slices.DeleteFunc(strings.Split(path, "."), isNumber), "."), strings.TrimSpace(text)}
}

// Identifies reports whether an argument tells its call from others however the call
// is worded. A text in the agent's own words doesn't, nor does an option such as a timeout.
func Identifies(path, text string) bool {
	f := argumentAt(path, text)
	return f.Text != "" && !f.isWording() && !f.isOption()
}

// SameArgument reports whether a call that has later at a path may be a rewording of one that had
// earlier there. An argument that is left out is "".
func SameArgument(path, earlier, later string) bool {
	a, b := argumentAt(path, earlier), argumentAt(path, later)
	switch {
	case !Identifies(path, earlier):
		return true
	case b.Text == "":
		return !a.isTarget()
	}
	targets, words := pair{}.sameFields([]Field{a}, []Field{b})
	return min(targets, words) == Yes
}
