package propose

import (
	"fmt"

	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/invariant"
)

// A judge tries candidates on clean runs. It shows a check only the calls of its own tools, so that
// the work doesn't grow with all the other tools that a run used.
type judge struct {
	runs []Run
	// byTool holds, for each run, the calls and effects of each tool.
	byTool []map[string]*evidence.History
	probes []string
}

func newJudge(runs []Run, probes []string) judge {
	j := judge{runs: runs, probes: probes}
	for _, run := range runs {
		parts := map[string]*evidence.History{}
		for _, c := range run.History.Calls {
			if parts[c.Tool] == nil {
				parts[c.Tool] = &evidence.History{}
			}
			parts[c.Tool].Calls = append(parts[c.Tool].Calls, c)
		}
		for _, e := range run.History.Effects {
			if part := parts[e.Call.Tool]; part != nil {
				part.Effects = append(part.Effects, e)
			}
		}
		j.byTool = append(j.byTool, parts)
	}
	return j
}

// refute says why a candidate is dropped, or returns "".
func (j judge) refute(c Candidate) string {
	if err := invariant.CompileWith(c.Check, j.probes); err != nil {
		return err.Error()
	}
	for i, run := range j.runs {
		history := j.history(i, c)
		// A run may have been made with no probes.
		if len(history.Calls) == 0 || c.tools == nil && history.State == nil && invariant.CompileWith(c.Check, nil) != nil {
			continue
		}
		if holds, err := invariant.NewWorld(history, "").Holds(c.Check); err != nil {
			return fmt.Sprintf("%v, in %s", err, run.Name)
		} else if !holds {
			return "broken in " + run.Name
		}
	}
	return ""
}

func (j judge) history(run int, c Candidate) *evidence.History {
	if c.tools == nil {
		return j.runs[run].History
	}
	var h evidence.History
	for _, name := range c.tools {
		if part := j.byTool[run][name]; part != nil {
			h.Calls, h.Effects = append(h.Calls, part.Calls...), append(h.Effects, part.Effects...)
		}
	}
	return &h
}
