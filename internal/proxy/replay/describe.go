package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/stub"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// describe answers the handshake and the lists.
func (p *player) describe(c *call.Call) call.Reply {
	initialized, discovered := p.observed("initialize", nil), p.observed("server/discover", nil)
	cursor := rawjson.Field(wire.Parse(c.Body).Params, "cursor")
	asked := rawjson.Field(wire.Parse(c.Body).Params, "protocolVersion")
	result := p.observed(c.Method, cursor)
	clientIsOlder := c.Method == "initialize" && rawjson.Text(asked) < rawjson.Text(rawjson.Field(result, "protocolVersion"))
	if result != nil && !clientIsOlder {
		return stub.Result(c, result)
	}
	if c.Method == "server/discover" && initialized != nil {
		return stub.UnknownMethod(c) // the client then turns to initialize, as it did when recorded
	}
	about := initialized
	identity := stub.Identity{Info: rawjson.Field(initialized, "serverInfo"), Revision: rawjson.Text(rawjson.Field(initialized, "protocolVersion"))}
	if about == nil {
		about, identity.Info = discovered, rawjson.Field(discovered, "_meta", wire.MetaServerInfo)
	}
	identity.Capabilities, identity.Instructions = rawjson.Field(about, "capabilities"), rawjson.Field(about, "instructions")
	if identity.Capabilities == nil {
		identity.Capabilities = []byte(`{"tools":{}}`)
	}
	if identity.Info == nil {
		identity.Info = fmt.Appendf(nil, `{"name":%s,"version":"unknown"}`, rawjson.Quote(cmp.Or(p.effects.server, Unnamed)))
	}
	if reply, greeted := identity.Greet(c); greeted {
		return reply
	}
	if c.Method == "tools/list" && cursor == nil {
		return stub.Result(c, p.calledTools())
	}
	kind, _, _ := strings.Cut(c.Method, "/")
	if strings.HasSuffix(c.Method, "/list") && rawjson.Field(identity.Capabilities, kind) != nil {
		// Clients ask for every list as they connect, and carry on after this code.
		return stub.Refusal(c, wire.MethodNotFound, "toolfault: "+MissText+": the recording has no "+c.Method)
	}
	return stub.UnknownMethod(c)
}

// observed returns the first result kept for a method and a page.
func (p *player) observed(method string, cursor []byte) []byte {
	for _, run := range p.runs {
		for _, o := range run.observations {
			if o.Server == p.effects.server && o.Method == method && rawjson.Text(rawjson.Field(o.Params, "cursor")) == rawjson.Text(cursor) {
				return wire.Parse(o.Reply).Result
			}
		}
	}
	return nil
}

// calledTools lists the tools that were called, for a recording with no tools/list.
func (p *player) calledTools() []byte {
	var order []string
	calls := map[string][]*entry{}
	for _, run := range p.runs {
		for _, e := range slices.Concat(run.entries, run.unanswered) {
			if e.server != p.effects.server || e.method != call.ToolsCall {
				continue
			}
			if calls[e.tool.Name] = append(calls[e.tool.Name], e); len(calls[e.tool.Name]) == 1 {
				order = append(order, e.tool.Name)
			}
		}
	}
	var tools [][]byte
	for _, name := range order {
		tools = append(tools, listingOf(calls[name][0].tool, calls[name][0].arguments, inputSchemaOf(calls[name])))
	}
	return rawjson.WithField(nil, "tools", wire.Array(tools))
}

// inputSchemaOf names the arguments that a tool was given, since a model sends only those that are listed.
// One that had several types gets none.
func inputSchemaOf(calls []*entry) []byte {
	var properties []rawjson.Member
	index := map[string]int{}
	for _, e := range calls {
		if !bytes.HasPrefix(e.arguments, []byte("{")) {
			continue
		}
		rawjson.Members(e.arguments, func(name string, value []byte) {
			if i, listed := index[name]; !listed {
				index[name], properties = len(properties), append(properties, rawjson.Member{Key: name, Value: schemaOf(value)})
			} else if !bytes.Equal(properties[i].Value, schemaOf(value)) {
				properties[i].Value = []byte("{}")
			}
		})
	}
	return fmt.Appendf(nil, `{"type":"object","properties":%s}`, rawjson.Object(properties))
}

func schemaOf(value []byte) []byte {
	switch value[0] {
	case '"':
		return []byte(`{"type":"string"}`)
	case '{':
		return []byte(`{"type":"object"}`)
	case '[':
		return []byte(`{"type":"array","items":{}}`)
	case 't', 'f':
		return []byte(`{"type":"boolean"}`)
	case 'n':
		return []byte("{}")
	}
	return []byte(`{"type":"number"}`)
}

// listingOf returns a tool's entry in tools/list. It has readOnlyHint only where the
// records contradict the name and arguments, so that a guess is never presented
// as the server's own annotation.
func listingOf(tool call.Tool, arguments, inputSchema []byte) []byte {
	var hints []rawjson.Member
	if byName, _ := discover.NewCatalog(nil).Tool(tool.Name); intent.ForCall(byName, arguments).Write != tool.Write {
		hints = append(hints, rawjson.Member{Key: "readOnlyHint", Value: strconv.AppendBool(nil, !tool.Write)})
	}
	if tool.Write && tool.Idempotent {
		hints = append(hints, rawjson.Member{Key: "idempotentHint", Value: []byte("true")})
	}
	listing := fmt.Appendf(nil, `{"name":%s,"inputSchema":%s}`, rawjson.Quote(tool.Name), inputSchema)
	if hints == nil {
		return listing
	}
	return rawjson.WithField(listing, "annotations", rawjson.Object(hints))
}
