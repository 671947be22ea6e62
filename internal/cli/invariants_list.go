package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/propose"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// How many candidates, and how many dropped ones, are listed without --all.
const listedCandidates, listedDropped = 15, 3

func (v *invariantsCommand) describe(found propose.Suggestions) string {
	var text strings.Builder
	line := func(format string, values ...any) {
		text.WriteString(term.Clean(fmt.Sprintf(format, values...)) + "\n")
	}
	sources := found.Files
	if len(found.Runs) > 0 {
		sources = append(slices.Clip(sources), term.Count(len(found.Runs), "clean run"))
	}
	source := cmp.Or(strings.Join(sources, " and "), "the tools' schemas alone; a run with no faults may give more")
	line("%s from %s.", term.Count(len(found.Candidates), "candidate"), source)
	if found.Decided > 0 {
		line("Left out, as already in the config: %d.", found.Decided)
	}
	for i, c := range found.Candidates {
		if i == listedCandidates && !v.all {
			line("")
			line("%d more with --all.", len(found.Candidates)-i)
			break
		}
		tested := "no run has tested it"
		if c.Evidence.Calls > 0 {
			tested = fmt.Sprintf("held for %s in %s", term.Count(c.Evidence.Calls, "call"), term.Count(c.Evidence.Runs, "run"))
		}
		line("")
		line("%s", c.ID)
		line("  %s", c.Statement)
		line("  evidence: %s; %s", c.Evidence.Reason, tested)
		if v.checks {
			for part := range strings.SplitSeq(c.Check, "\n") {
				line("    %s", part)
			}
		}
	}
	if len(found.Dropped) > 0 {
		line("")
	}
	for i, d := range found.Dropped {
		if i == listedDropped && !v.all {
			line("%d more dropped; see --all.", len(found.Dropped)-i)
			break
		}
		line("Dropped: %s (%s)", d.Statement, d.Reason)
	}
	if len(found.Candidates) > 0 {
		flag := ""
		if v.config != "" {
			flag = " --config " + term.ShellWord(v.config)
		}
		line("")
		line("None is checked until you accept it: toolfault invariants accept%s ID... (or reject)", flag)
	}
	return text.String()
}
