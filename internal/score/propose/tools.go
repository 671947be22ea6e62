package propose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// A tool is what the tool lists and the runs say about one tool.
type tool struct {
	server, name      string
	write, idempotent bool
	idempotencyKey    string
	// shared is set if another server has a tool of this name.
	shared bool
	// byPart is set for one that stands for every write with name as a part of its own.
	byPart    bool
	schema    []byte
	arguments map[string]argument
	uses      []use
}

type argument struct {
	text, number bool
}

// A use is a call that succeeded.
type use struct {
	run int
	*evidence.Call
}

func (t *tool) label() string {
	if t.byPart {
		return fmt.Sprintf("any write with %q in its name", t.name)
	}
	if t.shared {
		return t.server + "'s " + t.name
	}
	return t.name
}

func (t *tool) argumentNames() []string { return slices.Sorted(maps.Keys(t.arguments)) }

// keys returns the arguments that identify the entity that the tool acts on.
func (t *tool) keys() []string {
	return slices.DeleteFunc(t.argumentNames(), func(name string) bool {
		return !t.arguments[name].text && !t.arguments[name].number || name == t.idempotencyKey || !isEntityID(name)
	})
}

func (t *tool) usesWith(name string) []use {
	return slices.DeleteFunc(slices.Clone(t.uses), func(u use) bool { return u.key(name) == "" })
}

// key returns an argument as text, so that 7 and "7" are one key, or "" if it is absent.
func (u use) key(name string) string {
	switch raw := rawjson.Field(u.Arguments, name); {
	case len(raw) == 0 || raw[0] == 'n':
		return ""
	case raw[0] == '"':
		return rawjson.Text(raw)
	default:
		return string(raw)
	}
}

func number(raw []byte) (float64, bool) {
	value, err := strconv.ParseFloat(string(raw), 64)
	return value, err == nil
}

func collectTools(listed []evidence.Tool, runs []Run) []*tool {
	tools, servers := map[[2]string]*tool{}, map[string]int{}
	learn := func(server string, described call.Tool) *tool {
		id := [2]string{server, described.Name}
		if tools[id] == nil {
			tools[id] = &tool{
				server: server, name: described.Name, write: described.Write, idempotent: described.Idempotent,
				idempotencyKey: described.IdempotencyKey, schema: described.InputSchema, arguments: declaredArguments(described.InputSchema),
			}
			servers[described.Name]++
		}
		return tools[id]
	}
	for _, t := range listed {
		learn(t.Server, t.Tool)
	}
	for i, run := range runs {
		for _, c := range run.History.Calls {
			if c.Effect == call.Committed && cmp.Or(c.Method, call.ToolsCall) == call.ToolsCall {
				learn(c.Server, call.Tool{Name: c.Tool, Write: c.Write, Idempotent: c.Idempotent, IdempotencyKey: c.IdempotencyKey}).observe(use{i, c})
			}
		}
	}
	for _, t := range tools {
		t.shared = servers[t.name] > 1
	}
	return slices.SortedFunc(maps.Values(tools), byName)
}

func byName(a, b *tool) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.server, b.server))
}

func (t *tool) observe(u use) {
	t.uses = append(t.uses, u)
	eachField(u.Arguments, func(name string, value []byte) {
		a := t.arguments[name]
		_, isNumber := number(value)
		a.text, a.number = a.text || value[0] == '"', a.number || isNumber
		t.arguments[name] = a
	})
}

func eachField(object []byte, visit func(name string, value []byte)) {
	object = wire.Trim(object)
	if len(object) > 0 && object[0] == '{' {
		rawjson.Members(object, visit)
	}
}
