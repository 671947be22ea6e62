//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestTrialsWarnOfAServerThatGoesByAnotherName(t *testing.T) {
	t.Parallel()
	const entry = ": {command: [FAKESERVER], tools: {add_item: {read_back: get_item}}}}\n"
	l := newLab(t, "servers: {server"+entry+addTask)
	l.write(".mcp.json", `{"mcpServers":{"shop":{"command":"FAKESERVER"}}}`)
	l.exits(0, "register")
	const explore = "explore --kinds latency --budget 1 --dry-run AGENT -config .mcp.json"
	contains(t, "the warning", l.exits(0, explore).Stderr, `went to "shop"`, "rename servers.server to servers.shop")
	ran := l.exits(0, "run --trials 1 --fault network_error:get_item AGENT -config .mcp.json")
	equal(t, "the warnings", strings.Count(ran.Stderr, "warning:"), 1)

	l.write("toolfault.yaml", "servers: {shop"+entry+addTask)
	equal(t, "the warnings once it is renamed", strings.Count(l.exits(0, explore).Stderr, "warning:"), 0)
}

func TestTrialsWarnOfAToolThatNoServerListed(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(readDown))
	for _, flags := range []string{"", "--together"} {
		ran := l.exits(0, "run --trials 1 --fault network_error:add_itme "+flags+" AGENT")
		contains(t, "the warning", ran.Stderr, `"add_itme" (did you mean "add_item"?)`)
		equal(t, "the warnings", strings.Count(ran.Stderr, "warning:"), 1)
	}
}

func TestReproOfOneFaultSaysNoMoreThanIsSo(t *testing.T) {
	t.Parallel()
	const advice = "To keep the first failure"
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	contains(t, "the output", l.exits(1, "run --trials 1 AGENT -habit blind").Stdout, advice)
	contains(t, "the output", l.exits(0, "minimize -o bug.yaml").Stdout, "needs the one fault that fired")
	equal(t, "advice to minimize a reproducer", strings.Contains(l.exits(1, "repro bug.yaml").Stdout, advice), false)
}
