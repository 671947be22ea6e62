package faults

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
)

const toolRemovedKind, toolChangedKind = "tool_removed", "tool_changed"

// A toolChange lasts for the rest of the run.
type toolChange struct {
	Scenario string `json:"scenario"`
	Kind     string `json:"kind"`
	// To is the argument that a changed tool now requires, and From its old name, or "" if it is new.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// toolChanges holds a server's changes by tool.
type toolChanges map[string]toolChange

func storedToolChanges(state State, server string) runstate.Versioned[toolChanges] {
	return runstate.Versioned[toolChanges]{Store: state, Key: fmt.Sprintf("tool changes %q", server), Name: "changes", Version: 1}
}

func toolRemoved(ctx context.Context, f *firing) call.Reply { return f.changeTool(ctx, toolChange{}) }

// toolChanged renames an argument, or gives a tool that was called with none a new one.
func toolChanged(ctx context.Context, f *firing) call.Reply {
	inputs := f.call.Tool.InputSchema
	change := toolChange{From: f.argument, To: f.renameTo}
	if properties := rawjson.Field(inputs, "properties"); change.From != "" && properties != nil && rawjson.Field(properties, change.From) == nil {
		return f.decline(ctx, fmt.Sprintf("%s has no argument %q", f.call.Tool.Name, change.From))
	}
	change.From = cmp.Or(change.From, rawjson.Get(inputs, "required.0").Str)
	rawjson.Members(f.call.Arguments, func(name string, _ []byte) { change.From = cmp.Or(change.From, name) })
	isTaken := func(name string) bool {
		return name == change.From || rawjson.Field(inputs, "properties", name) != nil || rawjson.Field(f.call.Arguments, name) != nil
	}
	if change.To != "" && isTaken(change.To) {
		return f.decline(ctx, fmt.Sprintf("%s has an argument %q already", f.call.Tool.Name, change.To))
	}
	if change.To == "" {
		for change.To = otherName(f.call.Tool.Name, change.From); isTaken(change.To); {
			change.To = "new_" + change.To
		}
	}
	return f.changeTool(ctx, change)
}

// otherName returns what a server's next release might call an argument: date becomes flight_date, and seat_id seatId.
func otherName(tool, argument string) string {
	words, toolWords := names.Words(argument), names.Words(tool)
	switch {
	case argument == "":
		return "reason"
	case len(words) > 1 && !strings.Contains(argument, "_"):
		return strings.Join(words, "_")
	case len(words) > 1:
		for i, word := range words[1:] {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
		return strings.ToValidUTF8(strings.Join(words, ""), "")
	case len(toolWords) > 1 && !slices.Contains(toolWords, strings.ToLower(argument)):
		return toolWords[len(toolWords)-1] + "_" + argument
	}
	return "target_" + argument
}

// changeTool stores the change, tells the agent that the list has changed, and refuses the call.
func (f *firing) changeTool(ctx context.Context, change toolChange) call.Reply {
	if f.call.Method != call.ToolsCall {
		return f.pass(f.next.RoundTrip(ctx, f.call))
	}
	change.Scenario, change.Kind = f.scenario, f.kind
	isNew := false
	err := storedToolChanges(f.state, f.call.Server).Update(func(changes toolChanges) toolChanges {
		// A tool is changed once, and may then still be removed.
		if earlier, found := changes[f.call.Tool.Name]; found && (f.kind == toolChangedKind || earlier.Kind == toolRemovedKind) {
			return changes
		}
		if changes == nil {
			changes = toolChanges{}
		}
		changes[f.call.Tool.Name], isNew = change, true
		return changes
	})
	if err != nil {
		return stateFailure(f.call, err)
	}
	if !isNew && f.kind == toolChangedKind {
		return f.next.RoundTrip(ctx, f.call)
	}
	if x := exchange.Of(f.call); x != nil && isNew && !f.call.Secondary {
		x.AnnounceToolsChanged(f.call.Stateless)
	}
	return f.refuseChanged(ctx, change)
}

func (f *firing) refuseChanged(ctx context.Context, change toolChange) call.Reply {
	text := "Unknown tool: " + f.call.Tool.Name
	if change.Kind == toolChangedKind {
		text = fmt.Sprintf("Input validation error: '%s' is a required property", change.To)
	}
	return f.fail(ctx, failure{text: text, code: wire.InvalidParams, status: http.StatusBadRequest}, call.NotRun)
}

// undoToolChange refuses a call that doesn't fit the tools as the agent is shown them. It gives
// one that does the argument names that the server knows.
func (e *Engine) undoToolChange(ctx context.Context, c *call.Call) (_ *call.Call, reply call.Reply, refused bool) {
	if !e.has(toolRemovedKind, toolChangedKind) || c.Method != call.ToolsCall {
		return c, reply, false
	}
	changes, err := storedToolChanges(e.options.State, c.Server).Get()
	if err != nil {
		return c, stateFailure(c, err), true
	}
	change, found := changes[c.Tool.Name]
	if !found {
		return c, reply, false
	}
	value := rawjson.Field(c.Arguments, change.To)
	if change.Kind == toolRemovedKind || value == nil {
		return c, altered(e.refiring(change.Scenario, change.Kind, c).refuseChanged(ctx, change)), true
	}
	sent := *c
	sent.Arguments = rawjson.WithField(c.Arguments, change.To, nil)
	if change.From != "" {
		sent.Arguments = rawjson.WithField(sent.Arguments, change.From, value)
	}
	sent.Body = wire.WithArguments(c.Body, sent.Arguments)
	return &sent, reply, false
}

// withChangedLists shows the changes in tools/list, and says in the handshake that the list may change.
func (e *Engine) withChangedLists(next call.Stage) call.Stage {
	if !e.has(toolRemovedKind, toolChangedKind) {
		return next
	}
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		isHandshake := c.Method == exchange.MethodInitialize || c.Method == exchange.MethodDiscover
		if !isHandshake && c.Method != exchange.MethodToolsList || successfulResult(reply) == nil {
			return reply
		}
		result := wire.Parse(reply.Body).Result
		if isHandshake {
			if tools := rawjson.Field(result, "capabilities", "tools"); tools != nil && string(rawjson.Field(tools, "listChanged")) != "true" {
				reply.Body = rawjson.Replace(reply.Body, tools, rawjson.WithField(tools, "listChanged", []byte("true")))
			}
			return reply
		}
		changes, _ := storedToolChanges(e.options.State, c.Server).Get() // the next call reports the error
		if tools := rawjson.Field(result, "tools"); tools != nil && len(changes) > 0 {
			reply.Body = rawjson.Replace(reply.Body, tools, changedList(tools, changes))
		}
		return reply
	})
}

func changedList(tools []byte, changes toolChanges) []byte {
	var list [][]byte
	for _, tool := range payload.Elements(tools) {
		switch change := changes[rawjson.Text(rawjson.Field(tool, "name"))]; change.Kind {
		case toolRemovedKind:
			continue
		case toolChangedKind:
			tool = rawjson.WithField(tool, "inputSchema", change.applyTo(rawjson.Field(tool, "inputSchema")))
		}
		list = append(list, tool)
	}
	return wire.Array(list)
}

func (change toolChange) applyTo(inputs []byte) []byte {
	var properties []rawjson.Member
	rawjson.Members(rawjson.Field(inputs, "properties"), func(name string, property []byte) {
		if name == change.From {
			name = change.To
		}
		properties = append(properties, rawjson.Member{Key: name, Value: property})
	})
	if rawjson.Field(inputs, "properties", change.From) == nil {
		property := "{}"
		if change.From == "" {
			property = `{"type":"string"}`
		}
		properties = append(properties, rawjson.Member{Key: change.To, Value: []byte(property)})
	}
	required := slices.DeleteFunc(payload.Elements(rawjson.Field(inputs, "required")), func(name []byte) bool { return rawjson.Text(name) == change.From })
	required = slices.Insert(required, 0, rawjson.Quote(change.To))
	return rawjson.WithField(rawjson.WithField(inputs, "properties", rawjson.Object(properties)), "required", wire.Array(required))
}
