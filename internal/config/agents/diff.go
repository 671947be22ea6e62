package agents

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/internal/redact"
)

const hidden = "***"

// Diff returns the change as a unified diff for reading. What may be a secret
// is hidden, so it is no patch.
func (c *Change) Diff() (string, error) {
	before, err := masked(c.Path, c.Before)
	if err != nil {
		return "", err
	}
	after, err := masked(c.Path, c.After)
	if err != nil {
		return "", err
	}
	// The first line is a command that would make this diff.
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
	redactor, err := redact.New(nil, nil)
	if err != nil {
		return "", err
	}
	m := mask{map[int]cover{}, redactor}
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
	covers   map[int]cover // by the offset of the value
	redactor *redact.Redactor
}

// A cover is what to show in place of a value as it is written.
type cover struct{ literal, shown string }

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
			m.walk(item, n.Keys[i], secret || key == envHeadersKey && !isVariableName(item.Text) || slices.Contains([]string{"env", "envs", "environment", "headers", "http_headers"}, key))
		}
	}
	if shown := m.disguise(key, n.Text, secret); (isString(n) || secret && !isNull(n)) && shown != n.Text {
		// Through a YAML alias a value stands in several places, and the most hidden wins.
		if had, covered := m.covers[n.Offset()]; !covered || len(shown) < len(had.shown) {
			m.covers[n.Offset()] = cover{n.Literal, shown}
		}
	}
}

// disguise returns what may be shown of a value that follows a key or a flag.
func (m mask) disguise(key, value string, secret bool) string {
	left := (braced | bare | curly).replace(value, func(whole, inner string) string {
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
	case strings.HasPrefix(key, "-") && strings.HasSuffix(key, "-env"), key == bearerKey, key == forwardKey, key == "--undo":
		if flagHoldsSecret(key, value) {
			return hidden
		}
		return value
	case err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https"):
		// Some services put the key in the path.
		if address.User == nil && address.RawQuery+address.Fragment == "" && slices.Contains([]string{"", "/", "/mcp", "/sse"}, address.Path) {
			return value
		}
		return address.Scheme + "://" + address.Host + "/" + hidden
	case secret, auth.SoundsSecret(key):
		return hidden
	case strings.Contains(value, " -"):
		return m.disguiseCommand(value)
	case strings.Contains(value, "://"):
		return hidden
	case assigns && auth.SoundsSecret(name):
		return value[:len(name)+1] + hidden
	}
	return m.redactor.Text(value)
}

func (m mask) disguiseCommand(command string) string {
	words := strings.Split(m.redactor.Text(command), " ")
	for i := len(words) - 1; i > 0; i-- {
		words[i] = m.disguise(asFlag(words[i-1]), words[i], false)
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

// apply keeps the number of lines, so that those of the diff are the file's.
func (m mask) apply(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range slices.Sorted(maps.Keys(m.covers)) {
		if c := m.covers[at]; at >= done {
			out.WriteString(text[done:at] + edit.Quote(c.shown) + strings.Repeat("\n", strings.Count(c.literal, "\n")))
			done = at + len(c.literal)
		}
	}
	return out.String() + text[done:]
}
