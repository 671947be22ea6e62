// Package discover finds out what a server offers, and which of its tools write.
package discover

import (
	"bytes"
	"cmp"
	"maps"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An Override is what the user says about a tool. It takes precedence over the server's annotations.
// Unset fields override nothing.
type Override struct {
	Write, Idempotent *bool
	// IdempotencyKey is a gjson path into the tool's arguments.
	IdempotencyKey string
	// ReadBack names the tool with which an agent can check this write.
	ReadBack string
	// Rules tell the tool's calls and replies apart. Write and Idempotent above outrank those in it.
	Rules *call.Rules
}

// rules returns all that the override says as one value, or nil.
func (o Override) rules() *call.Rules {
	if o.Write == nil && o.Idempotent == nil {
		return o.Rules
	}
	all := *cmp.Or(o.Rules, &call.Rules{})
	all.Write, all.Idempotent = cmp.Or(o.Write, all.Write), cmp.Or(o.Idempotent, all.Idempotent)
	return &all
}

// A Basis says why a tool counts as a read or a write. Later releases may add bases.
type Basis string

// The bases, from the strongest to the weakest.
const (
	ByConfig     Basis = "config"     // an Override sets Write
	ByAnnotation Basis = "annotation" // the server gives readOnlyHint or destructiveHint
	ByName       Basis = "name"       // the name clearly means a read, or is an Override's ReadBack
	ByDefault    Basis = "default"    // nothing says that it reads, so it is a write
)

// A Catalog holds what is known of one server's tools. Make one with NewCatalog.
// It is safe for concurrent use.
type Catalog struct {
	overrides map[string]Override

	mu     sync.RWMutex
	listed map[string]entry
}

type entry struct {
	tool  call.Tool
	basis Basis
}

// NewCatalog returns a catalog that knows only the overrides, by tool name.
func NewCatalog(overrides map[string]Override) *Catalog {
	return &Catalog{overrides: maps.Clone(overrides), listed: map[string]entry{}}
}

// Learn takes in the raw result of one tools/list page. Pages add up, and a
// later listing of a tool replaces the earlier. It keeps no part of listResult,
// and ignores whatever is not a named tool.
func (c *Catalog) Learn(listResult []byte) {
	var page []entry
	rawjson.Members(rawjson.Field(listResult, "tools"), func(_ string, listing []byte) {
		if name := rawjson.Text(rawjson.Field(listing, "name")); name != "" {
			page = append(page, c.classify(name, listing))
		}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range page {
		c.listed[e.tool.Name] = e
	}
}

// Tool describes the named tool, and reports whether the server has listed it.
// The schemas are shared and must not be changed.
func (c *Catalog) Tool(name string) (tool call.Tool, listed bool) {
	e, listed := c.lookUp(name)
	return e.tool, listed
}

// Basis says why Tool calls the named tool a read or a write.
func (c *Catalog) Basis(name string) Basis {
	e, _ := c.lookUp(name)
	return e.basis
}

func (c *Catalog) lookUp(name string) (entry, bool) {
	c.mu.RLock()
	e, listed := c.listed[name]
	c.mu.RUnlock()
	if !listed {
		e = c.classify(name, nil)
	}
	return e, listed
}

func (c *Catalog) classify(name string, listing []byte) entry {
	override := c.overrides[name]
	rules := override.rules()
	if rules != nil {
		override.Write, override.Idempotent = rules.Write, rules.Idempotent
	}
	annotations := rawjson.Field(listing, "annotations")
	tool := call.Tool{
		Name:           name,
		Idempotent:     string(rawjson.Field(annotations, "idempotentHint")) == "true",
		Local:          seemsLocal(name, listing),
		IdempotencyKey: override.IdempotencyKey,
		ReadBack:       override.ReadBack,
		Rules:          rules,
		InputSchema:    schema(listing, "inputSchema"),
		OutputSchema:   schema(listing, "outputSchema"),
	}
	if override.Idempotent != nil {
		tool.Idempotent = *override.Idempotent
	}

	var basis Basis
	switch readOnly := string(rawjson.Field(annotations, "readOnlyHint")); {
	case override.Write != nil:
		tool.Write, basis = *override.Write, ByConfig
	case readOnly == "true" || readOnly == "false":
		tool.Write, basis = readOnly == "false", ByAnnotation
	case string(rawjson.Field(annotations, "destructiveHint")) == "true":
		tool.Write, basis = true, ByAnnotation
	case intent.NameReads(name), c.isReadBackTool(name):
		basis = ByName
	default:
		tool.Write, basis = true, ByDefault
	}
	tool.DeclaredRead = !tool.Write && basis != ByName
	return entry{tool, basis}
}

// isReadBackTool reports whether the config names a tool as the way to check a write.
func (c *Catalog) isReadBackTool(name string) bool {
	for _, override := range c.overrides {
		if override.ReadBack == name {
			return name != ""
		}
	}
	return false
}

func schema(listing []byte, key string) []byte {
	raw := rawjson.Field(listing, key)
	if string(raw) == "null" {
		return nil
	}
	return bytes.Clone(raw)
}
