package blame

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// words are the words and numbers of a text, in lower case. They are the same however often a
// framework has wrapped the text in JSON, or printed it as a Python value.
type words []string

func wordsOf(text string) (found words) {
	fields := strings.FieldsFunc(strings.ToLower(unescaped(text)), func(r rune) bool { return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, field := range fields {
		if field = strings.Trim(field, "."); strings.Trim(field, "0123456789.") != "" {
			found = slices.AppendSeq(found, strings.FieldsFuncSeq(field, func(r rune) bool { return r == '.' }))
		} else if strings.Count(field, ".") == 1 {
			found = append(found, strings.TrimSuffix(strings.TrimRight(field, "0"), "."))
		} else if field != "" {
			found = append(found, field)
		}
	}
	return found
}

// unescaped decodes escapes of any depth, well enough to tell words apart.
func unescaped(text string) string {
	const hexDigits = 4
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		text = strings.TrimLeft(after, `\`)
		r := ' '
		if text != "" && strings.IndexByte("nrt", text[0]) >= 0 {
			text = text[1:]
		} else if len(text) > hexDigits && text[0] == 'u' {
			if code, err := strconv.ParseUint(text[1:1+hexDigits], 16, 16); err == nil {
				r, text = rune(code), text[1+hexDigits:]
			}
		}
		out.WriteRune(r)
	}
}

// without returns the words that the other text lacks. A null and its key don't count, since many frameworks leave them out.
func (w words) without(other words) (rest words) {
	has := map[string]bool{}
	for _, word := range other {
		has[word] = true
	}
	for i, word := range w {
		if !has[word] && !w[i:min(i+2, len(w))].hasAny("null") {
			rest = append(rest, word)
		}
	}
	return rest
}

func (w words) hasAny(list string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return names.Among(word, list) })
}

func (w words) hasPhrase(phrases ...string) bool {
	text := " " + strings.Join(w, " ") + " "
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, " "+phrase+" ") })
}

// withoutAllClear leaves out such words as `"isError": false` and "no errors".
func (w words) withoutAllClear() (rest words) {
	const reach = 3 // "without output or errors"
	for i := 0; i < len(w); i++ {
		switch isError := names.Among(w[i], "error errors iserror"); {
		case isError && i+1 < len(w) && names.Among(w[i+1], "false null none"):
			i++
		case isError && (w[max(0, i-reach):i].hasAny("without") || i > 0 && w[i-1] == "no"):
		case w[i] == "no" && i+1 < len(w) && names.Among(w[i+1], "error errors output content"):
			i++
		default:
			rest = append(rest, w[i])
		}
	}
	return rest
}

// tellOfError reports whether the words plainly do.
func (w words) tellOfError() bool {
	w = w.withoutAllClear()
	return w.hasAny("errors failed failure timeout unavailable unreachable denied refused rejected unable cannot invalid exceeded") ||
		w.hasPhrase("timed out", "went wrong", "try again", "could not", "not found", "too many requests", "bad gateway", "connection closed", "success false", "ok false") ||
		slices.ContainsFunc(w, func(word string) bool {
			return strings.HasSuffix(word, "error") || strings.HasSuffix(word, "exception")
		})
}

// hintAtTrouble reports whether the words may tell of an error.
func (w words) hintAtTrouble() bool {
	w = w.withoutAllClear()
	return w.tellOfError() || w.hasAny("no not t never false err fail fails unknown unconfirmed pending retry later problem issue sorry warning cached stale fallback cancelled aborted") ||
		slices.ContainsFunc(w, func(word string) bool {
			status, _ := strconv.Atoi(word)
			return status >= 400 && status <= 599
		})
}

func (w words) inviteRetry() bool {
	return w.hasPhrase("try again", "please retry", "try it again", "retry the call", "retry the request") && !w.hasPhrase("not try", "t try", "not retry", "t retry")
}

// readsAsSuccess reports whether a model could only take a text for a success: it is empty, says so, or is bare data.
func readsAsSuccess(text string, w words) bool {
	if w.hintAtTrouble() || intent.LeavesOutcomeOpen(text) {
		return false
	}
	said := w.withoutAllClear().without(wordsOf("type text content result structuredContent None"))
	return len(said) == 0 || said.hasAny("ok success successful successfully succeeded done completed confirmed") || said.hasPhrase("without output") || isBareData(text)
}

// isBareData reports whether a text is JSON with no prose in it.
func isBareData(text string) bool {
	data := wire.Trim([]byte(text))
	if !rawjson.Valid(data) || data[0] != '{' && data[0] != '[' {
		return false
	}
	bare := true
	rawjson.Walk(data, nil, func(name string, value []byte) {
		inner := rawjson.Text(value)
		isProse := name == "text" || name == "message" || strings.ContainsFunc(inner, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
		bare = bare && (!isProse || isBareData(inner))
	})
	return bare
}
