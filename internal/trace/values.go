package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

var opensValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\{|\[\s*[{\[\]])`) })

// splitValues reads JSON, JSON Lines, or values that follow one another, and takes a list of traces or
// of a log's lines apart. It warns of what it skips: a program's own prints, and a line that a crash tore.
func splitValues(text string) (values []gjson.Result, warnings []string, err error) {
	line, prose, byLines := 1, 0, false
	advance := func(size int) {
		line, text = line+strings.Count(text[:size], "\n"), text[size:]
	}
	skipSpace := func() { advance(len(text) - len(strings.TrimLeft(text, " \t\n,\ufeff"))) }
	skipLine := func() {
		first, _, _ := strings.Cut(text, "\n")
		advance(len(first))
	}
	for skipSpace(); text != ""; skipSpace() {
		if !opensValue().MatchString(text) {
			prose++
			skipLine()
			continue
		}
		var raw json.RawMessage
		err := json.NewDecoder(strings.NewReader(text)).Decode(&raw)
		switch syntax, isSyntax := errors.AsType[*json.SyntaxError](err); {
		case err == nil:
			values, byLines = append(values, takenApart(gjson.Parse(text[:len(raw)]))...), !strings.Contains(text[:len(raw)], "\n")
			advance(len(raw))
		case byLines:
			warnings = append(warnings, fmt.Sprintf("line %d is broken JSON and was skipped, so a call or its result may be missing", line))
			skipLine()
		case isSyntax:
			advance(max(0, int(syntax.Offset)-1))
			return nil, nil, fmt.Errorf("line %d is no valid JSON: %w", line, err)
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, nil, fmt.Errorf("the JSON that begins on line %d is cut short", line)
		default:
			return nil, nil, err
		}
	}
	if prose > 0 {
		warnings = append(warnings, fmt.Sprintf("lines that are no JSON were skipped: %d", prose))
	}
	return values, warnings, nil
}

// takenApart leaves a list of messages whole, since the next list is another conversation or a later state of it.
func takenApart(value gjson.Result) []gjson.Result {
	if value.IsArray() && !value.Get("0.role").Exists() {
		return value.Array()
	}
	return []gjson.Result{value}
}
