package check

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An Inspection is a server's offer, and whether each tool writes.
type Inspection struct {
	*discover.Offer
	// Access is "read" or "write", by tool name.
	Access map[string]string `json:"access"`
	// DependsOn names, for a tool that can do both, the arguments that decide for each call.
	DependsOn map[string][]string `json:"depends_on,omitempty"`
	// Catalog knows why each tool has that access.
	Catalog *discover.Catalog `json:"-"`
}

// NewInspection classifies the tools of an offer.
func NewInspection(offer *discover.Offer, overrides map[string]discover.Override) Inspection {
	found := Inspection{offer, map[string]string{}, map[string][]string{}, discover.NewCatalog(overrides)}
	for _, listing := range offer.Tools {
		found.Catalog.Learn(fmt.Appendf(nil, `{"tools":[%s]}`, listing))
		name := toolName(listing)
		tool, listed := found.Catalog.Tool(name)
		if deciding := intent.DecidingArguments(tool); deciding != nil {
			found.DependsOn[name] = deciding
		}
		if listed && tool.Write {
			found.Access[name] = "write"
		} else if listed {
			found.Access[name] = "read"
		}
	}
	return found
}

// ListedTools returns the tools of the offer, as the catalog classifies them.
func (in Inspection) ListedTools() (tools []call.Tool) {
	for _, listing := range in.Tools {
		if tool, listed := in.Catalog.Tool(toolName(listing)); listed {
			tools = append(tools, tool)
		}
	}
	return tools
}

// A Summary is the lists of all servers together, and then each server's own.
type Summary struct {
	Inspection
	Servers map[string]ServerSummary `json:"servers"`
}

// A ServerSummary is one server's lists, or the reason that there are none.
type ServerSummary struct {
	*discover.Offer
	Access    map[string]string   `json:"access,omitzero"`
	DependsOn map[string][]string `json:"depends_on,omitempty"`
	Error     string              `json:"error,omitempty"`
	Skipped   string              `json:"skipped,omitempty"`
}

// Summarize combines the lists of targets that have been reached.
func Summarize(targets []Target) Summary {
	none := []json.RawMessage{}
	all := &discover.Offer{Tools: none, Resources: none, ResourceTemplates: none, Prompts: none}
	s := Summary{Inspection{Offer: all, Access: map[string]string{}, DependsOn: map[string][]string{}}, map[string]ServerSummary{}}
	for _, t := range targets {
		if t.Offer == nil {
			entry := ServerSummary{Skipped: t.Skipped}
			if t.Err != nil {
				entry.Error = t.Err.Error()
			}
			s.Servers[t.Entry.Name] = entry
			continue
		}
		found := t.Inspection()
		s.Servers[t.Entry.Name] = ServerSummary{Offer: t.Offer, Access: found.Access, DependsOn: found.DependsOn}
		maps.Copy(s.DependsOn, found.DependsOn)
		all.Tools, all.Resources = append(all.Tools, found.Tools...), append(all.Resources, found.Resources...)
		all.ResourceTemplates, all.Prompts = append(all.ResourceTemplates, found.ResourceTemplates...), append(all.Prompts, found.Prompts...)
		all.Warnings = append(all.Warnings, found.Warnings...)
		for name, access := range found.Access {
			if s.Access[name] != "write" {
				s.Access[name] = access
			}
		}
		if len(targets) == 1 {
			all.ProtocolVersion, all.ServerInfo = found.ProtocolVersion, found.ServerInfo
		}
	}
	return s
}

// Inspection classifies the tools of a target that has answered.
func (t Target) Inspection() Inspection { return NewInspection(t.Offer, t.Entry.Tools) }

func toolName(listing []byte) string { return rawjson.Text(rawjson.Field(listing, "name")) }
