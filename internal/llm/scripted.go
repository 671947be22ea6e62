package llm

import (
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/llm/script"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// followScript fills in the draft with the script's next move.
func (m mock) followScript(draft *api.Draft, c *call.Call, request api.Request, hints schema.Hints) error {
	turns := m.earlier.read(c.Body)
	dir := m.run.Dir()
	if filepath.Base(dir) == store.TrialFolder {
		dir = filepath.Dir(dir)
	}
	if request.ToolResult != nil {
		script.MarkErrors(turns, m.errorsShown())
	}
	move, err := script.Next(m.scripts, turns, request.Tools, dir)
	draft.Call, draft.Text, draft.Serial = move.Call, move.Text, draft.Serial+move.Mark
	if api.API(c.Tool.Name) == api.Responses {
		m.earlier.keep("resp_"+draft.Serial, turns)
	}
	if move.Call == nil && request.Format != nil {
		hints.Text = move.Text
		draft.Text = generateJSON(request.Format, hints)
	}
	return err
}

// errorsShown returns the texts of the errors that tools have shown the agent in this run.
func (m mock) errorsShown() (texts []string) {
	for record, err := range ledger.Read(m.run.Dir(), nil) {
		if err != nil || record.Target == call.LLMChat || record.Shown == nil {
			continue // the model still has the words to go by
		}
		if message := rawjson.Field(record.Shown.Error, "message"); message != nil {
			texts = append(texts, rawjson.Text(message))
		} else if string(rawjson.Field(record.Shown.Result, "isError")) == "true" {
			texts = append(texts, strings.TrimSpace(rawjson.Get(record.Shown.Result, "content.0.text").Str))
		}
	}
	return texts
}
