package replay

import (
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/redact"
)

// secretsOf returns the placeholders that a recording has, or gets once it is redacted.
func (r *Recording) secretsOf(redactor *redact.Redactor) redact.Known {
	known := redact.Known{}
	for _, run := range r.runs {
		for _, e := range run.entries {
			if rawjson.Valid(e.arguments) {
				known.Learn(string(redactor.JSON(e.arguments)))
			}
			known.Learn(rawjson.View(e.answer.Result))
			known.Learn(rawjson.View(e.answer.Error))
		}
	}
	return known
}

// redacted returns arguments with one spelling for each secret. Redaction goes by
// context, so the same secret may stand in the clear in one place, and under the
// names of different rules in others.
func (p *player) redacted(raw []byte) []byte {
	if !rawjson.Valid(raw) {
		return raw
	}
	raw = p.redactor.JSON(raw)
	if len(p.secrets) == 0 {
		return raw
	}
	return rawjson.MapScalars(raw, p.normalizeSecrets)
}

func (p *player) normalizeSecrets(_ string, value []byte) []byte {
	if value[0] != '"' {
		return value
	}
	text, found := p.secrets.Redact(rawjson.Text(value)), redact.Known{}
	found.Learn(text)
	for digest, placeholder := range found {
		if usual, known := p.secrets[digest]; known {
			text = strings.ReplaceAll(text, placeholder, usual)
		}
	}
	return rawjson.Quote(text)
}
