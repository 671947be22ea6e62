package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

const maxKeyLength = 40

// Word lists, for names.AmongFold.
const (
	schemes     = " bearer basic token apikey api-key key bot negotiate ntlm dpop "
	dummyValues = " true false null none nil undefined yes no n/a required optional redacted hidden "
	// After "password:" these begin a sentence, a type or an expression.
	proseWords = " the a an this that it is was has not must should can cannot could please try use enter your you see" +
		" invalid incorrect wrong missing expired empty too at if for field value expected unknown error failed" +
		" string str int bool bytes any new await self password token secret key api_key apikey bearer basic" +
		" to or and with in on as flag option argument "
)

// isHarmless reports whether a value is no secret, though its key sounds like one.
func isHarmless(value string, secrecy names.Secrecy) bool {
	if isDummyValue(value) || strings.Contains(value, placeholderPrefix) {
		return true
	}
	switch secrecy {
	case names.SecretIfGenerated:
		return !isGenerated(value)
	case names.PasswordOrDirectory:
		return value[0] == '/' || at(value, 1) == ':'
	case names.MaybeSecret, names.Authorization, names.Cookie:
		isAddress := len(value) == 42 && strings.HasPrefix(value, "0x")
		return len(value) < 6 || isAddress || isPlainWords(value)
	default:
		return false
	}
}

// isDummyValue reports whether a value only says that a secret goes here.
func isDummyValue(value string) bool {
	if strings.Trim(value, "*•.|>") == "" || names.AmongFold(value, dummyValues) {
		return true
	}
	switch first, last := value[0], value[len(value)-1]; {
	case first == '<' && last == '>', last == '}' && (first == '{' && at(value, 1) == '{' || first == '$' && at(value, 1) == '{'):
		return true
	case first == '$' && at(value, 1) == '{':
		return span(value, 2, word) == len(value) // a bare value loses its closing brace
	default:
		return first == '$' && span(value, 1, upper|joiner) == len(value)
	}
}

func isPlainWords(value string) bool {
	const longestWord = 10
	for w := range strings.SplitSeq(value, " ") {
		if len(w) > longestWord || span(w, span(w, 0, upper), lower) < len(w) {
			return false
		}
	}
	return true
}

func isProse(value string) bool { return names.AmongFold(value, proseWords) }

// schemeLength returns the length of the "Bearer " or the like that text begins with, or 0.
func schemeLength(text string) int {
	if n := span(text[:min(len(text), 12)], 0, word); at(text, n) == ' ' && names.AmongFold(text[:n], schemes) {
		return n + 1
	}
	return 0
}

// isBearerToken tells a credential from the next word of a sentence.
func isBearerToken(token string) bool {
	kinds := kindsIn(token)
	return len(token) >= 8 && (kinds&digit != 0 || len(token) >= 20 || kinds&joiner != 0 && len(token) >= 14)
}

// isGenerated reports whether a value is long, and mixes digits, letters and cases as no name or slug does.
func isGenerated(value string) bool {
	const minChanges = 4
	value = strings.TrimRight(strings.ReplaceAll(value, "%", "/"), "=")
	if len(value) < minShapeLength || span(value, 0, base64) < len(value) {
		return false
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		previous, kind := classes[value[i-1]], classes[value[i]]
		if both := previous | kind; both&digit != 0 && both&letter != 0 || previous == lower && kind == upper {
			changes++
		}
	}
	return changes >= minChanges && (kindsIn(value)&digit != 0 || changes*4 > len(value))
}

// looksLikePassword tells a password from a word, a number, a path or a name.
func looksLikePassword(value string) bool {
	const minLength = 6
	kinds := kindsIn(value)
	return len(value) >= minLength && kinds&letter != 0 && !strings.ContainsAny(value, "/:=") &&
		(kinds&digit != 0 && is(value[0], letter) || strings.ContainsAny(value[:len(value)-1], "!#$%^&*"))
}
