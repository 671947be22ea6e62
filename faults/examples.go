package faults

import (
	"context"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/sample"
)

// examples are the real replies that came before a call: those of its tool, and of any on its server.
type examples struct{ ofTool, ofServer *earlierResults }

func (e *Engine) imitates(s Scenario) bool {
	return slices.ContainsFunc(s.Faults, func(f Fault) bool { return e.kinds[f.kind].imitates })
}

// keepExamples returns a stage that keeps the reply of next, if a fault may later imitate it.
// The call must leave in any case. fired is the scenario that fires on it, or nil.
func (e *Engine) keepExamples(c *call.Call, fired *Scenario, next call.Stage) (stage call.Stage, earlier examples, leave func()) {
	var onTool, onServer bool
	for _, s := range e.scenarios {
		if c.Method == call.ToolsCall && e.imitates(s) {
			s.Match.Arguments = nil
			onTool = onTool || s.covers(c)
			s.Match = Match{Server: s.Match.Server}
			onServer = onServer || s.covers(c)
		}
	}
	var places []*historyPlace
	enter := func(tool string, fits func(sample.Example) bool) *earlierResults {
		place := e.history.enter(c, fmt.Sprintf("example %q %q", c.Server, tool), fired != nil && e.imitates(*fired))
		places, next = append(places, place), place.stage(next, func(reply call.Reply) []byte {
			if known := (sample.Example{Arguments: c.Arguments, Result: successfulResult(reply)}); known.Encode() != nil && fits(known) {
				return known.Encode()
			}
			return nil
		})
		return place.earlier
	}
	if onTool {
		earlier.ofTool = enter(c.Tool.Name, func(sample.Example) bool { return true })
	}
	if onServer {
		earlier.ofServer = enter("", func(known sample.Example) bool { return known.ShowsStyle(c.Tool.Write) })
	}
	return next, earlier, func() {
		for _, place := range places {
			place.leave(nil)
		}
	}
}

// toolExample returns a real reply of the call's tool, from a clean run or earlier in this one, or nil.
func (f *firing) toolExample(ctx context.Context) *sample.Example {
	return f.closestExample(ctx, f.call.Tool.Name, f.examples.ofTool)
}

// serverExample is toolExample for any tool of the server.
func (f *firing) serverExample(ctx context.Context) *sample.Example {
	return f.closestExample(ctx, "", f.examples.ofServer)
}

func (f *firing) closestExample(ctx context.Context, tool string, earlier *earlierResults) *sample.Example {
	if earlier == nil {
		return nil
	}
	latest := sample.Decode(earlier.latest(ctx, f.call.Agent))
	return sample.Closest(append(sample.Stored(f.state, f.call.Server, tool), latest), f.call.Arguments)
}
