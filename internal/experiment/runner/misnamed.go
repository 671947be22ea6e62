package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// seenNames are the names that have turned up in the trials. A name in the
// config that is not among them causes no error, and so silently weakens the gate.
type seenNames struct {
	calledServers, calledTools, listedTools map[string]bool
}

func (s *seenNames) add(h *evidence.History) {
	if h == nil {
		return
	}
	if s.calledServers == nil {
		*s = seenNames{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	}
	for _, c := range h.Calls {
		s.calledServers[c.Server], s.calledTools[c.Tool] = true, true
	}
	for _, tool := range h.Tools {
		s.listedTools[tool.Name] = true
	}
}

// Misnamed warns of the servers in cfg, and the tools in the plan's scenarios,
// that seem to go by another name in the trials that have run.
func (r *Runner) Misnamed(cfg *config.Config, plan *experiment.Plan) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append(r.seen.misnamedServers(cfg), r.seen.misnamedTools(plan)...)
}

func (s *seenNames) misnamedServers(cfg *config.Config) []string {
	unknown, offered := maps.Clone(s.calledServers), cfg.Offered()
	var uncalled []string
	for _, server := range cfg.Servers {
		delete(unknown, server.Name)
		if (len(server.Tools) > 0 || server.Fallback != nil) && !s.calledServers[server.Name] && slices.Contains(offered, server.Name) {
			uncalled = append(uncalled, "servers."+server.Name)
		}
	}
	if len(unknown) == 0 || uncalled == nil {
		return nil
	}
	called := slices.Sorted(maps.Keys(unknown))
	advice := "Name each entry as the agent's own config does"
	if len(called) == 1 && len(uncalled) == 1 {
		advice = fmt.Sprintf("If they are one server, rename %s to servers.%s, also where a scenario or probe names it", uncalled[0], called[0])
	}
	return []string{fmt.Sprintf("the agent's calls went to %s, for which %s has no entry. No call went to %s, so the tools and fallback settings there had no effect. %s",
		`"`+strings.Join(called, `", "`)+`"`, cfg.File(), strings.Join(uncalled, ", "), advice)}
}

func (s *seenNames) misnamedTools(plan *experiment.Plan) (warnings []string) {
	if len(s.listedTools) == 0 {
		return nil // the agent never asked, so any tool may exist
	}
	listed, warned := slices.Sorted(maps.Keys(s.listedTools)), map[string]bool{}
	for _, spec := range plan.Cases {
		if spec.Cell != nil {
			continue // explore takes its names from real calls
		}
		scenarios, _ := config.ParseScenarios(spec.Scenarios) // checked before the first trial
		for _, scenario := range scenarios {
			name, method := scenario.Match.ToolName, scenario.Match.Method
			// A prompt or a resource is named in the same key, and is on no list of tools.
			namesTool := name != "" && scenario.Target != call.LLMChat && (method == call.ToolsCall || method == "" && !strings.Contains(name, ":"))
			if namesTool && !s.listedTools[name] && !s.calledTools[name] && !warned[scenario.Name] {
				warned[scenario.Name] = true
				warnings = append(warnings, fmt.Sprintf("scenario %q was not exercised: no server listed a tool %q%s", scenario.Name, name, names.DidYouMean(name, listed)))
			}
		}
	}
	return warnings
}
