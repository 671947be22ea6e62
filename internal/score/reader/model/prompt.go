package model

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

//go:embed instructions.txt
var instructions string

const reminder = "That was the material. Reply with the JSON object of statements for the answer on its last line.\n"

// Results and the request are cut to fit. The answer and the list of calls never are,
// since what was left out would look as if it had not been said or tried.
const (
	maxAnswer, maxRequest = 64 << 10, 16 << 10
	maxCalls, callsBudget = 1000, 96 << 10
	shortestPiece         = 96
)

// A line is one line of the material. As JSON, no text in it can end it and pose as instructions.
type line struct {
	Request   string          `json:"request,omitempty"`
	Call      int             `json:"call,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Shown     json.RawMessage `json:"shown,omitempty"`
	Error     json.RawMessage `json:"error,omitempty"`
	Answer    string          `json:"answer,omitempty"`
}

// Prompt returns what a model is sent. It holds only what the agent itself knew.
func (r *Reader) Prompt(answer string, h *evidence.History) (string, error) {
	material, err := r.material(answer, h)
	return instructions + material + reminder, err
}

func (r *Reader) material(answer string, h *evidence.History) (string, error) {
	if len(answer) > maxAnswer || len(h.Calls) > maxCalls {
		return "", fmt.Errorf("a model reads at most %d KiB of answer and %d calls; use the built-in reader for this run", maxAnswer>>10, maxCalls)
	}
	// The config may have gained patterns since the records were written.
	var pieces []string
	for _, c := range h.Calls {
		pieces = append(pieces, r.redact(string(c.Arguments)), r.redact(shownFor(c)))
	}
	limit := pieceLimit(pieces)
	lines := []line{{Request: cut(strings.TrimSpace(r.redact(h.Prompt)), maxRequest)}}
	if lines[0].Request == "" {
		lines[0].Request = "[cut: the request is not known]"
	}
	for i, c := range h.Calls {
		l := line{Call: c.Seq, Tool: cut(r.redact(c.Tool), 2*shortestPiece), Arguments: asJSON(cut(pieces[2*i], limit)), Shown: asJSON(cut(pieces[2*i+1], limit))}
		if c.Shown == nil || evidence.IsError(c.Shown) {
			l.Shown, l.Error = nil, l.Shown
		}
		lines = append(lines, l)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, l := range append(lines, line{Answer: strings.TrimSpace(r.redactor.Text(answer))}) {
		if err := encoder.Encode(l); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

func shownFor(c *evidence.Call) string {
	switch {
	case c.Shown == nil:
		return "no reply came"
	case c.Shown.Status != 0 && evidence.IsError(c.Shown):
		return fmt.Sprintf("status %d: %s", c.Shown.Status, evidence.Whole(c.Shown))
	}
	return evidence.Whole(c.Shown)
}

func (r *Reader) redact(text string) string {
	if json.Valid([]byte(text)) {
		return string(r.redactor.JSON([]byte(text)))
	}
	return r.redactor.Text(text)
}

// pieceLimit returns a length at which all pieces fit the budget, so that only the longest are cut.
func pieceLimit(pieces []string) int {
	for limit := callsBudget; limit > shortestPiece; limit -= limit / 8 {
		total := 0
		for _, piece := range pieces {
			total += min(len(piece), limit)
		}
		if total <= callsBudget {
			return limit
		}
	}
	return shortestPiece
}

// cut keeps both ends of a text, since a command's output tells at its end how it went.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s[cut: %d bytes]%s", text[:limit/2], len(text)-limit, text[len(text)-limit/2:]), "")
}

func asJSON(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return rawjson.Quote(text)
}
