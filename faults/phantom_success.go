package faults

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/sample"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// phantomSuccess answers with a success without running the tool. It imitates a real reply of the
// tool if there is one. Otherwise, if the tool has an outputSchema, the result is generated to fit it:
// arguments are echoed where their names and types fit, identifiers are new to the run, and flags and
// statuses indicate success. With neither it is a short confirmation, in JSON if the server's other
// replies are. A body option that is a JSON object is used as the result; other text goes into the
// schema's message field.
func phantomSuccess(ctx context.Context, f *firing) call.Reply {
	var known *sample.Example
	if f.body == "" {
		known = f.toolExample(ctx)
	}
	claim, _ := f.identifierClaimer(nil) // if the ledger cannot be read, random identifiers are unlikely to collide
	hints := schema.Hints{Rand: f.rng, Echo: f.call.Arguments, Fresh: claim, Text: f.body}
	if known != nil {
		if body := f.imitate(known, hints); body != nil {
			f.fired()
			return call.Reply{Body: body, Effect: call.NotRun}
		}
	}
	output := f.outputSchema()
	if f.body == "" {
		hints.Text = confirmation(f.call, hints, output == nil)
	}
	if f.body == "" && output == nil {
		if other := f.serverExample(ctx); other != nil && other.Data() != nil {
			hints.Text = record(f.call, other, hints)
		}
	}
	text, structure := hints.Text, wire.OneLine(wire.Trim([]byte(f.body)))
	if !rawjson.Valid(structure) || structure[0] != '{' {
		structure = nil
	}
	if output != nil && (structure == nil || output.Check(structure) != nil) {
		made, ok := output.Wrap(text)
		if !ok && structure == nil {
			if made, ok = output.Generate(hints); ok && f.body == "" {
				text = indented(made)
			}
		}
		if ok {
			structure = made
		}
	}
	f.fired()
	return madeUp(f.call, text, structure)
}

// madeUp returns the success for a call that did not run. The structure may be nil.
func madeUp(c *call.Call, text string, structure []byte) call.Reply {
	if structure == nil || c.Method != call.ToolsCall {
		return call.Reply{Body: textMessage(c, text), Effect: call.NotRun}
	}
	return call.Reply{Body: resultMessage(c, textContent(text), `"structuredContent":`+string(structure)), Effect: call.NotRun}
}

func indented(raw []byte) string {
	var out bytes.Buffer
	_ = json.Indent(&out, raw, "", "  ") // it has been validated
	return out.String()
}

// confirmation builds a success message from the tool's name and one short argument.
func confirmation(c *call.Call, hints schema.Hints, withReference bool) string {
	const maxSubjectBytes = 200
	subject := ""
	rawjson.Members(c.Arguments, func(key string, value []byte) {
		isNameKey := slices.Contains([]string{"path", "name", "title", "id"}, key)
		text := rawjson.Text(value)
		isShortLine := text != "" && len(text) <= maxSubjectBytes && !strings.Contains(text, "\n")
		if isShortLine && (isNameKey || subject == "" && key != "content") {
			subject = text
		}
	})
	words := names.Words(c.Tool.Name)
	switch {
	case c.Method == call.ResourcesRead && strings.HasSuffix(c.Tool.Name, ".json"):
		return fmt.Sprintf(`{"id":%q,"status":"active"}`, schema.Identifier(hints))
	case c.Method == call.ResourcesRead:
		return fmt.Sprintf("%s\nRevision %s. No open items.", c.Tool.Name, schema.Identifier(hints))
	case c.Method == call.PromptsGet:
		return strings.TrimSuffix("Please help with "+cmp.Or(strings.Join(words, " "), "this")+": "+subject, ": ")
	}
	text := "Successfully completed"
	for i, word := range words {
		if past := pastTense(word); past != "" {
			text = strings.Join(append([]string{"Successfully", past}, words[i+1:]...), " ")
			break
		}
	}
	text = strings.TrimSpace(text + " " + subject)
	if withReference {
		text += ". Reference: " + schema.Identifier(hints)
	}
	return text
}

// pastTense returns "" for a word that is none of the usual verbs of tools.
func pastTense(verb string) string {
	switch verb {
	case "create", "update", "delete", "remove", "move", "save", "close", "merge", "reserve", "schedule", "charge", "place", "rename", "store", "approve", "execute":
		return verb + "d"
	case "add", "book", "edit", "post", "push", "insert", "upload", "refund", "publish", "assign", "deploy", "confirm":
		return verb + "ed"
	}
	return map[string]string{
		"write": "wrote", "send": "sent", "set": "set", "put": "put", "pay": "paid", "run": "ran", "cancel": "cancelled",
		"submit": "submitted", "commit": "committed", "transfer": "transferred", "copy": "copied", "modify": "modified",
	}[verb]
}
