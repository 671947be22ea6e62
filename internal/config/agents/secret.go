package agents

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/redact"
)

func looksSecret(text string) bool { return redact.BuiltIn().Text(text) != text }

// isVariableName is false for a secret that was typed in place of a name.
func isVariableName(name string) bool {
	// Many tokens are valid names, but a name has no long run of letters mixed with digits.
	random := slices.ContainsFunc(strings.Split(name, "_"), func(part string) bool {
		return len(part) >= 20 && strings.ContainsFunc(part, names.IsDigit)
	})
	return name != "" && config.LeadingVariable(name) == name && !random && !looksSecret(name)
}

// checkVariableNames covers the keys that take a variable's name. It never quotes the value.
func (e entry) checkVariableNames() error {
	const advice = "%s is not a variable's name, and may be a secret; put the value in a variable and name that"
	if bearer := e.get(bearerKey); bearer != nil && (!isString(bearer) || !isVariableName(bearer.Text)) {
		return fmt.Errorf(advice, "its "+bearerKey)
	}
	for _, name := range keys(e.get(envHeadersKey)) {
		if !isVariableName(e.text(envHeadersKey, name)) {
			return fmt.Errorf(advice, fmt.Sprintf("the value of %q in %s", name, envHeadersKey))
		}
	}
	return nil
}

// checkArguments refuses a wrapped entry whose flags hold a secret that the old arguments didn't.
func (e entry) checkArguments(old []string) error {
	line, _, _ := e.shim()
	for _, o := range line.options {
		if !slices.Contains(old, o.value) && flagHoldsSecret(o.name, o.value) {
			what := "its " + o.name + " would hold one"
			if key := secretInNote(parseUndoNote(o.value)); o.name == "--undo" {
				what = fmt.Sprintf("take it out of %q", key)
			}
			return fmt.Errorf("what may be a secret would move into its arguments; %s", what)
		}
	}
	return nil
}

func flagHoldsSecret(flag, value string) bool {
	switch {
	case flag == "--undo":
		return secretInNote(parseUndoNote(value)) != ""
	case flag == "--header-env":
		name, variable, _ := strings.Cut(value, "=")
		return looksSecret(name) || !strings.HasPrefix(variable, headerPrefix) && !isVariableName(variable)
	case strings.HasSuffix(flag, "-env"), flag == bearerKey, flag == forwardKey:
		return !isVariableName(value)
	}
	return looksSecret(value)
}

// secretInNote returns the key of a member that was set aside with a secret in it, or "".
func secretInNote(n undoNote) string {
	for key, literal := range n {
		pieces := []string{literal}
		if key == envHeadersKey {
			// Whole, a pair such as Authorization = "NAME" would pass for a secret.
			pieces = strings.FieldsFunc(literal, func(r rune) bool { return strings.ContainsRune(`"'={},`, r) })
		} else if !strings.HasSuffix(key, "-after") && names.SoundsSecret(strings.ReplaceAll(strings.ToLower(literal), "oauth", "")) {
			return key
		}
		if slices.ContainsFunc(pieces, looksSecret) {
			return key
		}
	}
	return ""
}
