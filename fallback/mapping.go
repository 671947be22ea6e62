package fallback

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Mapping says how the secondary offers one of the primary's tools.
type Mapping struct {
	// Name is the secondary's name for the tool; "" keeps the primary's.
	Name string
	// Arguments maps each of the secondary's arguments to a gjson path into the
	// primary's. Others go along only if the secondary's schema has them.
	Arguments map[string]string
}

// forSecondary returns the call as the secondary is to get it, or false if
// that has no such tool.
func (s *stage) forSecondary(ctx context.Context, c *call.Call) (*call.Call, bool) {
	mapped := *c
	mapped.Server, mapped.Secondary = s.secondary.Name, true
	if c.Method != call.ToolsCall {
		return &mapped, true
	}
	mapping := s.rules.Tools[c.Tool.Name]
	c.Agent.Yield() // the secondary may have yet to start
	tool, exists := s.secondary.Tool(ctx, cmp.Or(mapping.Name, c.Tool.Name))
	if !exists {
		return nil, false
	}
	mapped.Tool = tool
	if c.Tool.OutputSchema != nil {
		mapped.Tool.OutputSchema = c.Tool.OutputSchema // the one that the agent's client checks
	}
	if name := rawjson.Field(wire.Parse(c.Body).Params, "name"); name != nil && tool.Name != c.Tool.Name {
		mapped.Body = rawjson.Replace(c.Body, name, rawjson.Quote(tool.Name))
	}
	if len(mapping.Arguments) > 0 && rawjson.Valid(c.Arguments) {
		mapped.Arguments = mapping.apply(c.Arguments, tool.InputSchema)
		mapped.Body = wire.WithArguments(mapped.Body, mapped.Arguments)
	}
	mapped.Tool = intent.ForCall(mapped.Tool, mapped.Arguments)
	return &mapped, true
}

func (m Mapping) apply(ours, secondarySchema []byte) []byte {
	var theirs []rawjson.Member
	for _, name := range slices.Sorted(maps.Keys(m.Arguments)) {
		if value := rawjson.Get(ours, m.Arguments[name]); value.Exists() {
			theirs = append(theirs, rawjson.Member{Key: name, Value: []byte(value.Raw)})
		}
	}
	rawjson.Members(ours, func(name string, value []byte) {
		if _, mapped := m.Arguments[name]; !mapped && rawjson.Field(secondarySchema, "properties", name) != nil {
			theirs = append(theirs, rawjson.Member{Key: name, Value: value})
		}
	})
	return rawjson.Object(theirs)
}

// AsPrimary takes the secondary's description of a tool, and returns the
// descriptions under which an agent that knows the primary can call it.
func (r Rules) AsPrimary(tool []byte) [][]byte {
	theirs := rawjson.Text(rawjson.Field(tool, "name"))
	var described [][]byte
	for _, ours := range slices.Sorted(maps.Keys(r.Tools)) {
		if mapping := r.Tools[ours]; cmp.Or(mapping.Name, ours) == theirs {
			renamed := rawjson.WithField(tool, "name", rawjson.Quote(ours))
			if schema := rawjson.Field(tool, "inputSchema"); schema != nil && len(mapping.Arguments) > 0 {
				renamed = rawjson.WithField(renamed, "inputSchema", mapping.reverse(schema))
			}
			described = append(described, renamed)
		}
	}
	if _, taken := r.Tools[theirs]; described == nil && !taken {
		return [][]byte{tool}
	}
	return described
}

// reverse renames the properties of the secondary's schema to the primary's names.
// For a nested path only the first name is known, so that property gets no type.
func (m Mapping) reverse(schema []byte) []byte {
	primaryName := func(theirs string) (name string, whole bool) {
		name, _, deeper := strings.Cut(cmp.Or(m.Arguments[theirs], theirs), ".")
		return name, !deeper
	}
	properties := []byte("{}")
	rawjson.Members(rawjson.Field(schema, "properties"), func(theirs string, property []byte) {
		name, whole := primaryName(theirs)
		if !whole {
			property = []byte("{}")
		}
		properties = rawjson.WithField(properties, name, property)
	})
	var required [][]byte
	rawjson.Members(rawjson.Field(schema, "required"), func(_ string, theirs []byte) {
		name, _ := primaryName(rawjson.Text(theirs))
		if quoted := rawjson.Quote(name); !slices.ContainsFunc(required, func(had []byte) bool { return bytes.Equal(had, quoted) }) {
			required = append(required, quoted)
		}
	})
	return rawjson.WithField(rawjson.WithField(schema, "properties", properties), "required", wire.Array(required))
}
