package agents

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/redact"
)

const hidden = "***"

// Diff returns the change as a unified diff for reading. Possible secrets are hidden, so it cannot be
// applied as a patch.
func (c *Change) Diff() (string, error) {
	before, err := masked(c.Path, c.Before)
	if err != nil {
		return "", err
	}
	after, err := masked(c.Path, c.After)
	if err != nil {
		return "", err
	}
	// Drop the first line, which is a diff command.
	_, unified, _ := strings.Cut(string(diff.Diff(c.Path, []byte(before), c.Path, []byte(after))), "\n")
	return unified, nil
}

func masked(path string, data []byte) (string, error) {
	text, err := fileio.DecodeText(data)
	if err != nil {
		return "", err
	}
	doc, err := edit.Parse(path, []byte(text))
	if err != nil {
		return "", err
	}
	redactor := redact.BuiltIn()
	m := mask{map[int]maskedValue{}, redactor}
	m.walk(doc.Root(), "", false)
	var out strings.Builder
	for line := range strings.Lines(m.apply(text)) {
		// People comment out old credentials.
		for _, mark := range []string{" //", " #", " /*"} {
			if at := strings.Index(" "+strings.ReplaceAll(line, "\t", " "), mark); at >= 0 {
				line = line[:at] + redactor.Text(line[at:])
				break
			}
		}
		out.WriteString(line)
	}
	return out.String(), nil
}

// A mask hides values in a file.
type mask struct {
	masked   map[int]maskedValue // by the offset of the value
	redactor *redact.Redactor
}

// A maskedValue is a value as it is written, and what to show in its place.
type maskedValue struct{ literal, shown string }

func (m mask) walk(n *edit.Node, key string, secret bool) {
	for i, item := range n.Items {
		if isList(n) {
			flag := ""
			if key == forwardKey {
				flag = key
			} else if i > 0 {
				flag = asFlag(n.Items[i-1].Text)
			}
			m.walk(item, flag, secret)
		} else {
			m.walk(item, n.Keys[i], secret || mayHoldSecret(key, item))
		}
	}
	if shown := m.maskValue(key, n.Text, secret); (isString(n) || secret && !isNull(n)) && shown != n.Text {
		// A YAML alias can put one value in several places. The shortest masked form wins.
		if had, covered := m.masked[n.Offset()]; !covered || len(shown) < len(had.shown) {
			m.masked[n.Offset()] = maskedValue{n.Literal, shown}
		}
	}
}

// mayHoldSecret reports whether a member of the block with this key may be a credential.
func mayHoldSecret(block string, member *edit.Node) bool {
	if block == envHeadersKey {
		return !isVariableName(member.Text)
	}
	return slices.Contains([]string{"env", "envs", "environment", "headers", "http_headers"}, block)
}

// maskValue returns what may be shown of a value that follows a key or a flag.
func (m mask) maskValue(key, value string, secret bool) string {
	left := (dollarBraces | dollarName | plainBraces).replace(value, func(whole, inner string) string {
		if strings.Contains(inner, ":-") {
			return whole
		}
		return ""
	})
	name, _, assigns := strings.Cut(strings.Replace(value, ":", "=", 1), "=")
	address, err := url.Parse(value)
	switch {
	case left == "", left == "Bearer ":
		return value
	case takesVariableName(key), key == "--undo":
		if flagHoldsSecret(key, value) {
			return hidden
		}
		return value
	case err == nil && isHTTPURL(address):
		// Some services put the key in the path.
		if address.User == nil && address.RawQuery+address.Fragment == "" && slices.Contains([]string{"", "/", "/mcp", "/sse"}, address.Path) {
			return value
		}
		return address.Scheme + "://" + address.Host + "/" + hidden
	case secret, names.SoundsSecret(key):
		return hidden
	case strings.Contains(value, " -"):
		return m.maskCommand(value)
	case strings.Contains(value, "://"):
		return hidden
	case assigns && names.SoundsSecret(name):
		return value[:len(name)+1] + hidden
	}
	return m.redactor.Text(value)
}

func isHTTPURL(u *url.URL) bool { return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") }

// takesVariableName reports whether the value of a key or flag names an environment variable.
func takesVariableName(key string) bool {
	isEnvFlag := strings.HasPrefix(key, "-") && strings.HasSuffix(key, "-env")
	return isEnvFlag || key == bearerKey || key == forwardKey
}

func (m mask) maskCommand(command string) string {
	words := strings.Split(m.redactor.Text(command), " ")
	for i := len(words) - 1; i > 0; i-- {
		words[i] = m.maskValue(asFlag(words[i-1]), words[i], false)
	}
	return strings.Join(words, " ")
}

// asFlag returns word if the next word may be its value.
func asFlag(word string) string {
	if strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
		return word
	}
	return ""
}

// apply replaces the masked values in text. It keeps the number of lines, so that the diff's line
// numbers match the file.
func (m mask) apply(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range slices.Sorted(maps.Keys(m.masked)) {
		if at >= done {
			c := m.masked[at]
			out.WriteString(text[done:at] + edit.Quote(c.shown) + strings.Repeat("\n", strings.Count(c.literal, "\n")))
			done = at + len(c.literal)
		}
	}
	return out.String() + text[done:]
}
