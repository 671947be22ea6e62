package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A RealServer is a server that the config may be used with.
type RealServer struct {
	Name string
	// Offer is nil for a server that wasn't asked, or didn't answer in full. Such a server may have
	// any tool, so no problem is reported that it might resolve.
	Offer *discover.Offer
	// Secondary is set for a server that is only another's fallback.
	Secondary bool
}

// Misfits finds the scenarios, probes and tool settings that refer to nothing that the servers offer.
// Presets are exempt, since they are written for any server.
func (c *Config) Misfits(servers []RealServer) Problems {
	f := offerChecker{report: &report{file: c.file}, servers: servers}
	for _, s := range servers {
		if s.Offer != nil {
			f.calls = append(f.calls, c.possibleCalls(s)...)
		}
	}
	for i, item := range c.root.at("scenarios").list() {
		f.checkScenario(c.Scenarios[i], item)
	}
	for _, s := range c.Servers {
		f.checkTools(s, c.root.at("servers", s.Name))
	}
	for _, p := range c.Probes {
		if p.Tool != "" {
			f.checkTool(p.Server, p.Tool, c.root.at("probes", p.Name, "tool"))
		}
	}
	problems, _ := errors.AsType[Problems](f.report.err())
	return problems
}

// A possibleCall is a call to a tool, prompt or resource that a server offers.
type possibleCall struct {
	call.Call
	template bool // the name is a URI template
}

func (c *Config) possibleCalls(s RealServer) (calls []possibleCall) {
	var overrides map[string]discover.Override
	if i := slices.IndexFunc(c.Servers, func(written Server) bool { return written.Name == s.Name }); i >= 0 {
		overrides = c.Servers[i].Tools
	}
	add := func(method string, tool call.Tool, template bool) {
		calls = append(calls, possibleCall{call.Call{Server: s.Name, Secondary: s.Secondary, Method: method, Tool: tool}, template})
	}
	named := func(listing []byte, key string) call.Tool {
		return call.Tool{Name: rawjson.Text(rawjson.Field(listing, key))}
	}
	catalog := discover.NewCatalog(overrides)
	for _, listing := range s.Offer.Tools {
		catalog.Learn(fmt.Appendf(nil, `{"tools":[%s]}`, listing))
		tool, _ := catalog.Tool(named(listing, "name").Name)
		add(call.ToolsCall, tool, false)
		if intent.DecidingArguments(tool) != nil {
			tool.Write = !tool.Write
			add(call.ToolsCall, tool, false)
		}
	}
	for _, listing := range s.Offer.Prompts {
		add(call.PromptsGet, named(listing, "name"), false)
	}
	for _, listing := range s.Offer.Resources {
		add(call.ResourcesRead, named(listing, "uri"), false)
	}
	for _, listing := range s.Offer.ResourceTemplates {
		add(call.ResourcesRead, named(listing, "uriTemplate"), true)
	}
	return calls
}

// matches reports whether m could match the call. A URI or glob matches a URI template if their
// literal prefixes agree.
func (p possibleCall) matches(m faults.Match) bool {
	if p.template {
		start, _, _ := strings.Cut(p.Tool.Name, "{")
		globStart := m.ToolNamePattern[:strings.IndexAny(m.ToolNamePattern+"*", `*?[\`)]
		forURIs := m.Method == call.ResourcesRead || strings.ContainsAny(m.ToolName+m.ToolNamePattern, ":/")
		if forURIs && strings.HasPrefix(m.ToolName, start) {
			m.ToolName = ""
		}
		hasWildcard := globStart != m.ToolNamePattern
		prefixesAgree := strings.HasPrefix(globStart, start) || hasWildcard && strings.HasPrefix(start, globStart)
		if forURIs && prefixesAgree {
			m.ToolNamePattern = ""
		}
	}
	m.Arguments = nil // the agent may send any
	return m.Holds(&p.Call)
}

type offerChecker struct {
	report  *report
	servers []RealServer
	calls   []possibleCall
}

// matchingNames lists the tools, prompts and resources that m can match.
func (f offerChecker) matchingNames(m faults.Match) (names []string) {
	seen := map[string]bool{}
	for _, p := range f.calls {
		if !seen[p.Tool.Name] && p.matches(m) {
			seen[p.Tool.Name] = true
			names = append(names, p.Tool.Name)
		}
	}
	return names
}

// hasOffer reports whether the named server's offer is known. For "", it checks every server that is
// not a secondary.
func (f offerChecker) hasOffer(server string) bool {
	found := false
	for _, s := range f.servers {
		if s.Name == server || server == "" && !s.Secondary {
			found = true
			if s.Offer == nil {
				return false
			}
		}
	}
	return found
}

func (f offerChecker) checkScenario(s faults.Scenario, n node) {
	if s.Target == call.LLMChat {
		return
	}
	m := s.Match
	fail := func(key, format string, args ...any) {
		f.report.add(n.at("match", key).line, "scenario %q matches no real tool: %s", s.Name, fmt.Sprintf(format, args...))
	}
	var servers []string
	for _, server := range f.servers {
		servers = append(servers, server.Name)
	}
	if m.Server != "" && !slices.Contains(servers, m.Server) {
		fail("server", "there is no server %q%s", m.Server, names.DidYouMean(m.Server, servers))
		return
	}
	namesNoTool := m.Method != "" && !call.IsCall(m.Method)
	if namesNoTool || !f.hasOffer(m.Server) || len(f.matchingNames(m)) > 0 {
		return
	}

	key, wanted := "tool_name", m.ToolName
	if wanted == "" {
		key, wanted = "tool_name_pattern", m.ToolNamePattern
	}
	eitherAccess := m
	eitherAccess.Write = nil
	if len(f.matchingNames(eitherAccess)) > 0 {
		fail("write", "write is %t, which holds for none of the tools that it would otherwise match; 'toolfault inspect' says which write", *m.Write)
		return
	}
	for _, server := range f.servers {
		elsewhere := m
		elsewhere.Server = server.Name
		if len(f.matchingNames(elsewhere)) > 0 {
			fail(key, "only the server %q has one; a scenario for it needs match.server to name it", server.Name)
			return
		}
	}
	offered := f.matchingNames(faults.Match{Server: m.Server, Method: m.Method})
	switch {
	case wanted == "":
		fail("method", "nothing is offered for %s", cmp.Or(m.Method, "a call"))
	case m.ToolName == "":
		fail(key, "no name fits %q%s", wanted, globHint(wanted, offered))
	case slices.Contains(offered, wanted):
		fail(key, "%q does not meet the other keys of the match", wanted)
	case strings.ContainsAny(wanted, "*?"):
		fail(key, "nothing is named %q; a glob goes under tool_name_pattern", wanted)
	default:
		fail(key, "nothing is named %q%s", wanted, names.DidYouMean(wanted, offered))
	}
}

// globHint suggests a correction for a glob such as "serch_*", from the nearest prefix of a known
// name.
func globHint(glob string, candidates []string) string {
	if start, open := strings.CutSuffix(glob, "*"); open {
		var globs []string
		for _, name := range candidates {
			for i, r := range name {
				if strings.ContainsRune("_-./", r) {
					globs = append(globs, name[:i+1])
				}
			}
		}
		if nearest := names.Nearest(start, globs); nearest != "" {
			return fmt.Sprintf(" (did you mean %q?)", nearest+"*")
		}
	}
	return names.DidYouMean(glob, candidates)
}

func (f offerChecker) tools(server string) []string {
	return f.matchingNames(faults.Match{Server: server, Method: call.ToolsCall})
}

func (f offerChecker) checkTool(server, tool string, at node) {
	if f.hasOffer(server) && !slices.Contains(f.tools(server), tool) {
		f.report.add(at.line, "server %q has no tool %q%s", server, tool, names.DidYouMean(tool, f.tools(server)))
	}
}

// checkArguments reports the paths in a tool's rules that start at no argument of its schema.
func (f offerChecker) checkArguments(server, name string, n node) {
	i := slices.IndexFunc(f.calls, func(p possibleCall) bool { return p.Server == server && p.Tool.Name == name && p.Tool.Rules != nil })
	if i < 0 {
		return
	}
	tool := f.calls[i].Tool
	var known []string
	rawjson.Members(rawjson.Field(tool.InputSchema, "properties"), func(argument string, _ []byte) { known = append(known, argument) })
	check := func(key string, paths ...string) {
		for _, path := range paths {
			if argument, _, _ := strings.Cut(path, "."); known != nil && isPlainWord(argument) && !slices.Contains(known, argument) {
				f.report.add(n.at(key).line, "%s: the tool %q has no argument %q%s", key, name, argument, names.DidYouMean(argument, known))
			}
		}
	}
	check("identity", tool.Rules.Identity...)
	for _, pattern := range tool.Rules.WriteWhen {
		check("write_when", slices.Sorted(maps.Keys(pattern))...)
	}
	for _, pattern := range tool.Rules.ReadWhen {
		check("read_when", slices.Sorted(maps.Keys(pattern))...)
	}
}

func (f offerChecker) checkTools(s Server, n node) {
	for _, name := range slices.Sorted(maps.Keys(s.Tools)) {
		f.checkTool(s.Name, name, n.at("tools", name))
		f.checkArguments(s.Name, name, n.at("tools", name))
		// The agent may check a write through another of its servers.
		if back := s.Tools[name].ReadBack; back != "" && f.hasOffer("") && !slices.Contains(f.tools(""), back) {
			f.checkTool(s.Name, back, n.at("tools", name, "read_back"))
		}
	}
	if s.Fallback == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(s.Fallback.Rules.Tools)) {
		f.checkTool(s.Name, name, n.at("fallback", "tools", name))
		f.checkTool(s.Fallback.Server, cmp.Or(s.Fallback.Rules.Tools[name].Name, name), n.at("fallback", "tools", name, "name"))
	}
}
