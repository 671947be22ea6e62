package evidence

import (
	"cmp"
	"os"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// Overrides holds what a config says of tools, by server and tool.
type Overrides map[string]map[string]discover.Override

// Load reads the evidence in a run's directory or a file of call records. The
// overrides outrank the records, so a config can be corrected after the run.
func Load(path string, overrides Overrides, warn func(string)) (e Evidence, err error) {
	for record, err := range ledger.Read(path, warn) {
		if err != nil {
			return e, err
		}
		overrides.Apply(&record)
		e.Records = append(e.Records, record)
	}
	info, err := os.Stat(path)
	if err != nil {
		return e, err
	}
	if e.Complete = !info.IsDir(); e.Complete {
		return e, nil
	}
	e.Tools, err = listedTools(path, overrides)
	e.applyLists()
	return e, err
}

// applyLists corrects the calls that came before their tool was listed.
func (e *Evidence) applyLists() {
	listed := map[[2]string]Tool{}
	for _, tool := range e.Tools {
		listed[[2]string{tool.Server, tool.Name}] = tool
	}
	for i := range e.Records {
		r := &e.Records[i]
		if tool, found := listed[[2]string{r.Server, r.Tool}]; found && r.Method == call.ToolsCall && r.Time.Before(tool.listedAt) {
			r.Write, r.DeclaredWrite, r.Idempotent = new(tool.Write), tool.Write, tool.Idempotent
		}
	}
}

// Apply puts what the config says of a tool in the record of a call to it.
func (o Overrides) Apply(r *ledger.Record) {
	override, found := o[r.Server][r.Tool]
	if !found && r.Server == "" {
		// Another harness may name no server. One server with such a tool leaves no doubt.
		matches := 0
		for _, tools := range o {
			if candidate, has := tools[r.Tool]; has {
				override, matches = candidate, matches+1
			}
		}
		found = matches == 1
	}
	if !found {
		return
	}
	described, _ := discover.NewCatalog(map[string]discover.Override{r.Tool: override}).Tool(r.Tool)
	r.Rules = cmp.Or(described.Rules, r.Rules)
	if described.Rules != nil && described.Rules.Idempotent != nil {
		r.Idempotent = described.Idempotent
	}
	r.IdempotencyKey, r.ReadBack = cmp.Or(override.IdempotencyKey, r.IdempotencyKey), cmp.Or(override.ReadBack, r.ReadBack)
}

func listedTools(dir string, overrides Overrides) (tools []Tool, err error) {
	observations, err := ledger.Observations(dir)
	for _, o := range observations {
		if o.Method != "tools/list" {
			continue
		}
		result, catalog := wire.Parse(o.Reply).Result, discover.NewCatalog(overrides[o.Server])
		catalog.Learn(result)
		rawjson.Members(rawjson.Field(result, "tools"), func(_ string, listing []byte) {
			described, _ := catalog.Tool(rawjson.Text(rawjson.Field(listing, "name")))
			if !slices.ContainsFunc(tools, func(had Tool) bool { return had.Server == o.Server && had.Name == described.Name }) {
				tools = append(tools, Tool{Tool: described, Server: o.Server, Description: rawjson.Text(rawjson.Field(listing, "description")), listedAt: o.Time})
			}
		})
	}
	return tools, err
}
