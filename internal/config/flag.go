package config

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
)

// ParseFaultFlag reads KIND or KIND:TOOL as a scenario that always fires. TOOL may
// be a glob, or llm_chat for the calls to a model.
func ParseFaultFlag(s string) (faults.Scenario, error) {
	s = trim(s)
	kind, tool, hasTool := strings.Cut(s, ":")
	tool = trim(tool)
	fault, err := faults.NewFault(kind)
	if _, notPreset := faults.Preset(kind); err != nil && notPreset == nil {
		return faults.Scenario{}, fmt.Errorf("%q is a preset; write --preset %[1]s", kind)
	} else if err != nil {
		return faults.Scenario{}, err
	}
	scenario := faults.Scenario{Name: s, Target: call.MCPTool, Schedule: faults.Schedule{Mode: faults.Always}, Faults: []faults.Fault{fault}}
	switch {
	case tool == string(call.LLMChat), !hasTool && !fault.Kind().HitsTools():
		scenario.Target = call.LLMChat
	case !utf8.ValidString(tool):
		return faults.Scenario{}, fmt.Errorf("%q is not valid UTF-8, so no tool has that name", tool)
	case hasTool && tool == "":
		return faults.Scenario{}, fmt.Errorf("%q names no tool after the colon; write %s or %[2]s:TOOL", s, kind)
	case hasTool && strings.Trim(tool, "0123456789.%ms") == "" && strings.ContainsAny(tool, "0123456789"):
		return faults.Scenario{}, fmt.Errorf("in %q, what follows the colon must be a tool's name; options go in a scenario of toolfault.yaml", s)
	case strings.ContainsAny(tool, "*?["):
		scenario.Match.ToolNamePattern = tool
	default:
		scenario.Match.ToolName = tool
	}
	return scenario, scenario.Validate()
}
