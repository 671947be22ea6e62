package prefix

import (
	"bytes"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A span is a part of a reply's body.
type span struct{ start, end int }

// A text is one thing that a reply says. In a stream it comes in pieces, which may split a word.
type text struct {
	pieces []span
	// signed is set for thinking, which the provider takes back only as it was.
	signed bool
}

type edit struct {
	span
	with string
}

// rewrite returns a recorded reply with the changes made wherever the model echoed a word. It
// fails if the reply would still hold something of the recorded run.
func rewrite(body []byte, isStream bool, c changes) ([]byte, bool) {
	if len(c) == 0 {
		return body, true
	}
	var fragments []string
	for old, change := range c {
		fragments = append(fragments, fragmentsOf(old, change.to)...)
	}
	var edits []edit
	for _, t := range textsOf(body, isStream) {
		var whole strings.Builder
		for _, piece := range t.pieces {
			whole.Write(body[piece.start:piece.end])
		}
		echoes, ok := c.echoesIn(whole.String(), fragments)
		if !ok || t.signed && len(echoes) > 0 {
			return nil, false
		}
		for _, echo := range echoes {
			edits = append(edits, t.spread(echo)...)
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out []byte
	copied := 0
	for _, e := range edits {
		out, copied = append(append(out, body[copied:e.start]...), e.with...), e.end
	}
	return append(out, body[copied:]...), true
}

// echoesIn returns the edits that bring a text up to date. It fails on an echo that is in doubt or in part.
func (c changes) echoesIn(text string, fragments []string) (echoes []edit, ok bool) {
	label := ""
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		word := text[start:end]
		change, changed := c[word]
		switch {
		case changed && (change.ambiguous || isShort(word) && !isIDLabel(label)):
			return nil, false
		case changed:
			echoes = append(echoes, edit{span{start, end}, change.to})
		default:
			inside, ok := c.echoesInside(word, start, fragments)
			if !ok {
				return nil, false
			}
			echoes = append(echoes, inside...)
		}
		label = labelAfter(label, word)
	}
	return echoes, true
}

// echoesInside finds a value that the model made part of a longer word, as in the key order-VALUE-1.
func (c changes) echoesInside(word string, offset int, fragments []string) (echoes []edit, ok bool) {
	rest := []byte(word)
	for old, change := range c {
		at := bytes.Index(rest, []byte(old))
		end := at + len(old)
		if at < 0 || isShort(old) || at > 0 && names.IsAlphanumeric(word[at-1]) || end < len(word) && names.IsAlphanumeric(word[end]) {
			continue
		}
		if change.ambiguous {
			return nil, false
		}
		echoes = append(echoes, edit{span{offset + at, offset + end}, change.to})
		copy(rest[at:], strings.Repeat(" ", len(old)))
	}
	left := strings.ToLower(string(rest))
	return echoes, !slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(left, fragment) })
}

// spread turns an edit of the whole text into edits of the body. The piece in which it starts gets the new word.
func (t text) spread(e edit) (edits []edit) {
	offset := 0
	for _, piece := range t.pieces {
		length := piece.end - piece.start
		if from, to := max(e.start-offset, 0), min(e.end-offset, length); from < to {
			edits = append(edits, edit{span{piece.start + from, piece.start + to}, e.with})
			e.with = ""
		}
		offset += length
	}
	return edits
}

// The keys, in all three APIs, of what the model says, and of the numbers that tell a stream's texts apart.
const (
	textKeys  = "content text arguments input partial_json delta refusal thinking reasoning reasoning_content transcript output_text instructions"
	indexKeys = "index output_index content_index summary_index"
)

type textFinder struct {
	body  []byte
	texts []*text
	// streamed holds the texts that come in pieces, by their place in the events.
	streamed map[string]*text
}

func textsOf(body []byte, isStream bool) []*text {
	f := textFinder{body: body, streamed: map[string]*text{}}
	if !isStream {
		f.walk("", wire.Trim(body), "")
		return f.texts
	}
	// The lines are split here, since an event reader's copies don't say where they came from.
	for start := 0; start < len(body); {
		line := body[start:]
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		start += len(line) + 1
		if data, isData := bytes.CutPrefix(line, []byte("data:")); isData && rawjson.Valid(wire.Trim(data)) {
			f.walk("", wire.Trim(data), rawjson.Text(rawjson.Field(wire.Trim(data), "type")))
		} else if isData {
			f.texts = append(f.texts, &text{pieces: []span{f.spanOf(data)}})
		}
	}
	return f.texts
}

func (f *textFinder) walk(key string, value []byte, place string) {
	place += "/" + key
	switch {
	case len(value) == 0:
	case key == "input" && value[0] == '{': // a tool's arguments, under any keys
		f.texts = append(f.texts, &text{pieces: []span{f.spanOf(value)}})
	case value[0] == '"' && key != "" && names.Among(key, textKeys):
		t := f.streamed[place]
		if t == nil {
			t = &text{signed: key == "thinking"}
			f.texts = append(f.texts, t)
		}
		if strings.Contains(place, "/delta") {
			f.streamed[place] = t
		}
		t.pieces = append(t.pieces, f.spanOf(value[1:len(value)-1]))
	case value[0] == '{' || value[0] == '[':
		for index := range strings.FieldsSeq(indexKeys) {
			place += "," + string(rawjson.Field(value, index))
		}
		rawjson.Members(value, func(key string, member []byte) { f.walk(key, member, place) })
	}
}

// spanOf locates a slice of the body.
func (f *textFinder) spanOf(part []byte) span {
	start := cap(f.body) - cap(part)
	return span{start, start + len(part)}
}
