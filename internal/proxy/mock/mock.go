// Package mock makes a server out of what `inspect --json` printed. Its results
// are made up to fit each tool's outputSchema.
package mock

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/stub"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/ledger"
)

// A Description is a server's tools, resources and prompts.
type Description struct {
	lists    []byte
	catalog  *discover.Catalog
	identity stub.Identity
}

// maxDescriptionMiB limits the size of a description's file.
const maxDescriptionMiB = 64

// Load reads the output of `inspect --json`.
func Load(path string) (*Description, error) {
	data, err := fileio.Read(path, maxDescriptionMiB)
	if err != nil {
		return nil, fmt.Errorf("the mock's description: %w", err)
	}
	text, err := fileio.DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d := &Description{lists: wire.OneLine([]byte(text)), catalog: discover.NewCatalog(nil)}
	if tools := rawjson.Field(d.lists, "tools"); !rawjson.Valid(d.lists) || len(tools) == 0 || tools[0] != '[' {
		return nil, fmt.Errorf(`%s is not JSON with a list of "tools"; make it with 'toolfault inspect --json'`, path)
	}
	d.catalog.Learn(d.lists)
	d.identity = stub.Identity{Capabilities: []byte(`{"tools":{},"resources":{},"prompts":{}}`), Info: rawjson.Field(d.lists, "serverInfo")}
	if rawjson.Field(d.identity.Info, "name") == nil {
		d.identity.Info = []byte(`{"name":"server","version":"1"}`)
	}
	return d, nil
}

// Serve returns the stage that answers for the server called name. The run may be nil.
func (d *Description) Serve(name string, run *ledger.Run) call.Stage {
	s := &server{Description: d, name: name, state: stub.StateOf(run)}
	if run != nil {
		s.seed = run.Seed()
	}
	return s
}

type server struct {
	*Description
	name  string
	seed  int64
	state runstate.Store
}

func (s *server) RoundTrip(_ context.Context, c *call.Call) call.Reply {
	if reply, greeted := s.identity.Greet(c); greeted {
		return reply
	}
	var reply call.Reply
	switch c.Method {
	case "tools/list":
		return s.list(c, "tools")
	case "resources/list":
		return s.list(c, "resources")
	case "resources/templates/list":
		return s.list(c, "resourceTemplates")
	case "prompts/list":
		return s.list(c, "prompts")
	case call.ToolsCall:
		reply = s.callTool(c)
	case call.ResourcesRead:
		reply = s.readResource(c)
	case call.PromptsGet:
		reply = s.getPrompt(c)
	default:
		return stub.UnknownMethod(c)
	}
	reply.Source = call.Mocked
	return reply
}

func (s *server) list(c *call.Call, key string) call.Reply {
	items := rawjson.Field(s.lists, key)
	if len(items) == 0 || items[0] != '[' {
		items = []byte("[]")
	}
	return stub.Result(c, rawjson.WithField(nil, key, items))
}

func (s *server) find(list, key, name string) (found []byte) {
	rawjson.Members(rawjson.Field(s.lists, list), func(_ string, item []byte) {
		if rawjson.Text(rawjson.Field(item, key)) == name {
			found = item
		}
	})
	return found
}

func (s *server) callTool(c *call.Call) call.Reply {
	tool, listed := s.catalog.Tool(c.Tool.Name)
	if !listed {
		return stub.Refusal(c, wire.InvalidParams, "Unknown tool: "+c.Tool.Name)
	}
	tool = intent.ForCall(tool, c.Arguments)
	hints, err := s.hints(c, tool)
	if err != nil {
		return stub.Failure(c, err)
	}
	hints.Text = "Result of " + tool.Name + "."
	if tool.Write || c.Tool.Write {
		hints.Text = "Done. Reference: " + schema.Identifier(hints)
	}
	text, structure := hints.Text, []byte(nil)
	if tool.OutputSchema != nil {
		fits := false
		if output, err := schema.Compile(tool.OutputSchema); err == nil {
			structure, fits = output.Wrap(text)
			if !fits {
				structure, fits = output.Generate(hints)
				text = string(structure)
			}
		}
		if !fits {
			return stub.Failure(c, fmt.Errorf("the mock can make no result that fits the outputSchema of %s", tool.Name))
		}
	}
	content := wire.Array([][]byte{wire.TextBlock(text)})
	return stub.Result(c, rawjson.Object([]rawjson.Member{{Key: "content", Value: content}, {Key: "structuredContent", Value: structure}}))
}

// hints gives a read the same result each time, and each write its own, unless
// it repeats an idempotency key: the mock is a server that honours them.
func (s *server) hints(c *call.Call, tool call.Tool) (schema.Hints, error) {
	seed := fmt.Sprintf("mock %d %q %q ", s.seed, s.name, tool.Name)
	key := intent.Key(c.Tool, c.Arguments)
	seed += key
	if key == "" {
		seed += intent.Fingerprint(c.Tool, c.Arguments, func(string, string) bool { return true })
	}
	var nth uint64
	var err error
	if (tool.Write || c.Tool.Write) && key == "" && !tool.Idempotent {
		nth, err = runstate.Add(s.state, fmt.Sprintf("mock %q writes", s.name), 1)
	}
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, nth))))
	return schema.Hints{Rand: random, Echo: c.Arguments}, err
}

func (s *server) readResource(c *call.Call) call.Reply {
	resource := s.find("resources", "uri", c.Tool.Name)
	templates := rawjson.Get(s.lists, "resourceTemplates.#").Int()
	if resource == nil && templates == 0 {
		return stub.Refusal(c, wire.InvalidParams, "Resource not found: "+c.Tool.Name)
	}
	text, mediaType := "Content of "+c.Tool.Name, rawjson.Field(resource, "mimeType")
	if rawjson.Text(mediaType) == "application/json" {
		text = "{}"
	}
	content := rawjson.Object([]rawjson.Member{{Key: "uri", Value: rawjson.Quote(c.Tool.Name)}, {Key: "mimeType", Value: mediaType}, {Key: "text", Value: rawjson.Quote(text)}})
	return stub.Result(c, rawjson.WithField(nil, "contents", wire.Array([][]byte{content})))
}

func (s *server) getPrompt(c *call.Call) call.Reply {
	prompt := s.find("prompts", "name", c.Tool.Name)
	if prompt == nil {
		return stub.Refusal(c, wire.InvalidParams, "Unknown prompt: "+c.Tool.Name)
	}
	text := rawjson.Field(prompt, "description")
	if rawjson.Text(text) == "" {
		text = rawjson.Quote(c.Tool.Name)
	}
	return stub.Result(c, fmt.Appendf(nil, `{"messages":[{"role":"user","content":{"type":"text","text":%s}}]}`, text))
}
