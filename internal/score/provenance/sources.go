package provenance

import (
	"bytes"
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A standing is what it means for a value to be in some text.
type standing int

const (
	given   standing = iota // by the prompt, a tool's description or a probe
	sent                    // as an argument
	served                  // by a server, or in an error that the agent may quote
	altered                 // in a result that a fault had a hand in
)

// A source is a text's place in the run. Its call is nil for what is given.
type source struct {
	standing standing
	call     *evidence.Call
}

// A reader takes a text and the key that it stands under.
type reader func(key, text string)

// eachText reads all the evidence in the order in which it arose.
func eachText(h *evidence.History, visit func(from source, key, text string)) {
	var from source
	read := func(key, text string) { visit(from, key, text) }
	readText("", h.Prompt, read)
	for _, tool := range h.Tools {
		read("", tool.Name+"\n"+tool.Server+"\n"+tool.Description)
	}
	for _, probe := range h.Before {
		readJSON("", probe, read)
	}
	for _, c := range h.Calls {
		from = source{given, nil}
		read("", c.Tool)
		read("", c.Server)
		from = source{sent, c}
		readJSON("", c.Arguments, read)
		from = source{served, c}
		readTruth(c, read)
		if isAltered(c) {
			from.standing = altered
		}
		if !same(c.Shown, c.Truth) {
			readMessage(c.Shown, read)
		}
	}
	from = source{served, nil}
	for _, probe := range h.State {
		readJSON("", probe, read)
	}
}

func same(a, b *ledger.Message) bool {
	return a == b || a != nil && b != nil && a.Result != nil && bytes.Equal(a.Result, b.Result)
}

// isAltered reports whether the agent was shown data that no server sent. An
// injected error doesn't count: to repeat it is to report what happened.
func isAltered(c *evidence.Call) bool {
	switch {
	case c.Shown == nil, same(c.Shown, c.Truth), evidence.IsError(c.Shown):
		return false
	case c.Truth == nil:
		return !c.Intact && len(c.Faults)+len(c.Changes) > 0
	}
	return !c.Intact || len(c.Faults) > 0
}

func readTruth(c *evidence.Call, read reader) {
	readMessage(c.Truth, read)
	for _, attempt := range c.Attempts {
		readMessage(attempt.Truth, read)
		read("", attempt.Server)
		read("", attempt.Error)
	}
	for i := range c.Interim {
		readMessage(&c.Interim[i], read)
	}
	// Where a file of records has no truth, the changes still tell some of it.
	for _, change := range c.Changes {
		readJSON("", change.From, read)
	}
}

func readMessage(m *ledger.Message, read reader) {
	if m == nil {
		return
	}
	readJSON("", m.Result, read)
	readJSON("", m.Error, read)
	if m.Raw != nil {
		readText("", *m.Raw, read)
	}
	if m.Status != 0 {
		read("", strconv.Itoa(m.Status)+"\n"+m.RetryAfter)
	}
}

func readJSON(key string, data []byte, read reader) {
	const media = 1024
	rawjson.Walk(data, func(name string) { read("", name) }, func(name string, value []byte) {
		if name = cmp.Or(name, key); value[0] != '"' {
			read(name, string(value))
		} else if text := rawjson.Text(value); len(text) < media || name != "data" && name != "blob" || strings.ContainsAny(text, " ,\n") {
			readText(name, text, read)
		}
	})
}

// readText reads JSON inside a text as JSON, and other text with and without its escapes.
func readText(key, text string, read reader) {
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.IndexByte(`{["`, trimmed[0]) >= 0 {
		if data := []byte(trimmed); rawjson.Valid(data) {
			readJSON(key, data, read)
			return
		}
	}
	read(key, text)
	if strings.Contains(text, `\`) {
		read(key, unescaped(text))
	}
	if strings.Contains(text, "%") {
		if plain, err := url.PathUnescape(text); err == nil {
			read(key, plain)
		}
	}
}

func unescaped(text string) string {
	var plain strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			text = text[1:]
			continue
		}
		plain.WriteRune(r)
		text = rest
	}
	return plain.String()
}
