package page

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// This file lays out arguments and replies, for the report and the debug page alike.

// A reply is all that a message gives its reader.
type reply struct {
	text string
	// data is structured content or an error's data, unless the text is the same. label says which.
	data, label string
	// media describes the blocks that are no text, a line for each.
	media string
}

func replyOf(m *ledger.Message) (r reply) {
	if m == nil {
		return r
	}
	r.text = evidence.Text(m)
	data, label := rawjson.Field(m.Result, "structuredContent"), "structuredContent"
	if m.Error != nil {
		data, label = rawjson.Field(m.Error, "data"), "data"
	}
	for _, key := range []string{"content", "contents", "messages"} {
		rawjson.Members(rawjson.Field(m.Result, key), func(_ string, block []byte) { r.media += describeMedia(block) })
	}
	if r.media != "" && r.text == string(m.Result) {
		r.text = ""
	}
	if data != nil && !repeats(r.text, data) {
		r.data, r.label = string(data), label
	}
	return r
}

// repeats reports whether data only says the text again, perhaps as {"result": ...}, in which Python servers wrap a plain value.
func repeats(text string, data []byte) bool {
	same := func(value []byte) bool {
		return value != nil && (text != "" && rawjson.Text(value) == text || rawjson.Valid([]byte(text)) && payload.Equal(value, []byte(text)))
	}
	return same(data) || len(rawjson.Get(data, "@keys").Array()) == 1 && same(rawjson.Field(data, "result"))
}

// describeMedia returns a line for an image, a sound, a binary resource or a link, and "" for any other block.
func describeMedia(block []byte) string {
	for _, part := range [][]byte{block, rawjson.Field(block, "resource"), rawjson.Field(block, "content")} {
		field := func(name string) string { return rawjson.Text(rawjson.Field(part, name)) }
		if encoded := cmp.Or(field("data"), field("blob")); encoded != "" {
			return mediaLabel(strings.TrimSpace(cmp.Or(field("mimeType"), field("type"), "binary")+" "+field("uri")), encoded) + "\n"
		} else if field("type") == "resource_link" {
			return "[link to " + strings.TrimSpace(field("name")+" "+field("uri")) + "]\n"
		}
	}
	return ""
}

func mediaLabel(what, encoded string) string {
	return fmt.Sprintf("[%s, %s]", what, term.Size(int64(base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(encoded, "="))))))
}

// withoutBase64 puts a label in place of each image, sound or other file that a text holds as base64.
func withoutBase64(text string) string {
	const shortest = 80
	isBase64 := func(c byte) bool {
		return names.IsAlphanumeric(c) || c == '+' || c == '/' || c == '='
	}
	var out strings.Builder
	done := 0
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && isBase64(text[end]); {
			end++
		}
		if end-start < shortest {
			continue
		}
		head, _ := base64.StdEncoding.DecodeString(text[start : start+shortest]) // what isn't base64 is of no known type
		if kind := http.DetectContentType(head); !strings.HasPrefix(kind, "text/") && kind != "application/octet-stream" {
			out.WriteString(text[done:start] + mediaLabel(kind, text[start:end]))
			done = end
		}
	}
	return out.String() + text[done:]
}

// readable returns text from a tool or an agent as a person can read it.
func readable(text string) string { return term.WithoutIsolates(term.Letters(withoutBase64(text))) }

// passage lays the reply out, with one side of the changes marked.
func (r reply) passage(changes []call.Change, side mark) Passage {
	p := layOut(r.text, changes, side)
	note := func(text string) {
		if p != nil {
			text = "\n" + text
		}
		p = append(p, span{text, gap})
	}
	if r.media != "" {
		note(strings.TrimSuffix(r.media, "\n"))
	}
	if r.data != "" {
		note(r.label + ": ")
		p = append(p, layOut(r.data, changes, side)...)
	}
	return p
}

// Replies lays out a call's true reply and the one that was shown, so that what differs is marked
// and in sight. So are the cited values. same is set if a reader would find no difference.
func Replies(r *ledger.Record, citedValues ...string) (truth, shown Passage, same bool) {
	a, b := replyOf(r.Truth), replyOf(r.Shown)
	bothHaveResults := r.Truth != nil && r.Shown != nil && r.Truth.Result != nil && r.Shown.Result != nil
	if a == b && bothHaveResults && len(r.Faults) > 0 && string(r.Truth.Result) != string(r.Shown.Result) {
		// The difference is in the envelope.
		a, b = reply{text: string(r.Truth.Result)}, reply{text: string(r.Shown.Result)}
	}
	_, changes := splitChanges(r.Changes)
	truth, shown = a.passage(changes, original), b.passage(changes, altered)
	if a != b && bothHaveResults && !truth.IsMarked() && !shown.IsMarked() {
		truth, shown = markDifference(truth, shown)
	}
	return truth.withCited(citedValues).excerpt(), shown.withCited(citedValues).excerpt(), a == b
}

// Arguments lays out what an agent asked.
func Arguments(raw []byte) Passage { return layOut(string(raw), nil, original).truncate(maxAnswer) }

// DescribeChange says in a line what a fault did to a value.
func DescribeChange(c call.Change) string {
	const width = 80
	from, to := clip(readable(cmp.Or(string(c.From), "absent")), width), clip(readable(cmp.Or(string(c.To), "removed")), width)
	if from == to && c.From != nil {
		// The two differ where it can't be seen, or beyond the width.
		before, after := markDifference(plain(strconv.QuoteToASCII(payload.AsText(c.From))), plain(strconv.QuoteToASCII(payload.AsText(c.To))))
		from, to = bracketed(before, width), bracketed(after, width)
	}
	return fmt.Sprintf("%s: %s → %s", clip(cmp.Or(c.Path, "text"), width), from, to)
}

// DescribeGuards says what guards did to a call, in a sentence for each act.
func DescribeGuards(acts []call.GuardAct) (sentences []string) {
	did := map[call.GuardAction]string{
		call.Keyed: "set the idempotency key", call.Held: "kept this repeat from the server", call.Released: "let this repeat through",
		call.Retried: "tried again", call.Confirmed: "found the write in the record", call.Corrected: "showed the record in place of the reply",
		call.Unconfirmed: "did not find the write in the record", call.Unchecked: "could not tell from the record", call.Explained: "put the failure in plain words",
	}
	for _, act := range acts[:min(len(acts), maxListed)] {
		sentences = append(sentences, line(fmt.Sprintf("The guard %s %s.", act.Guard, cmp.Or(did[act.Action], string(act.Action)))))
	}
	return slices.Compact(sentences)
}
