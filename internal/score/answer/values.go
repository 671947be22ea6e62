package answer

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonValues yields the objects and arrays that are on lines of their own. It skips other lines, which
// are logs or prose, and fenced code, which is quoted. A trailing comma is allowed, so that the
// complete items of a truncated list are found.
func jsonValues(text string) iter.Seq[string] {
	// A fence around everything is wrapping, not quotation.
	if inside, ok := strings.CutPrefix(strings.TrimSpace(text), "```"); ok && strings.HasSuffix(inside, "\n```") {
		_, text, _ = strings.Cut(inside, "\n")
	}
	return func(yield func(string) bool) {
		// Parsing a broken value may read to the end of the text. Once that has used up the budget, a
		// value must end on its own line, which keeps the total time linear.
		text, fenced, budget := text, false, 8*len(text)
		for {
			text = strings.TrimLeft(text, " \t\n\ufeff")
			if text == "" {
				return
			}
			if strings.HasPrefix(text, "```") {
				fenced = !fenced
			}
			if strings.HasPrefix(text, "data: {") {
				text = text[len("data: "):] // a server-sent event
			}
			if !fenced && (text[0] == '{' || text[0] == '[') {
				size, ok := leadingValue(text, budget <= 0)
				if rest := strings.TrimLeft(text[size:], " \t,"); ok && (rest == "" || rest[0] == '\n' || rest[0] == '{') {
					if !yield(text[:size]) {
						return
					}
					text = rest
					continue
				}
				budget -= size
			}
			_, text, _ = strings.Cut(text, "\n")
		}
	}
}

// leadingValue returns the size of the JSON value that text begins with, or
// how much it read to learn that there is none.
func leadingValue(text string, oneLine bool) (size int, ok bool) {
	var in io.Reader = strings.NewReader(text)
	if oneLine {
		in = &firstLine{text}
	}
	decoder := json.NewDecoder(in)
	if err := decoder.Decode(new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return int(syntax.Offset), false
		}
		return len(text), false
	}
	return int(decoder.InputOffset()), true
}

// A firstLine reads a text up to its first line break, without looking ahead for it.
type firstLine struct{ rest string }

func (l *firstLine) Read(p []byte) (int, error) {
	line, _, _ := strings.Cut(l.rest[:min(len(l.rest), len(p))], "\n")
	l.rest = l.rest[len(line):]
	if line == "" {
		return 0, io.EOF
	}
	return copy(p, line), nil
}

// items yields the items of a list. Any other value except null is yielded as the only item.
func items(value gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		if value.IsArray() {
			value.ForEach(func(_, item gjson.Result) bool { return yield(item) })
		} else if value.Type != gjson.Null {
			yield(value)
		}
	}
}
