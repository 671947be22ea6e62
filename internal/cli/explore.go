package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/term"
)

func newExploreCommand() *cobra.Command {
	var (
		kinds         []string
		depth, budget int
	)
	e := &experimentCommand{kind: experiment.Explore, Command: &cobra.Command{
		Use:   "explore [flags] [-- AGENT [ARG...]]",
		Short: "Break each of the agent's calls in each way, and report what goes wrong",
		Long: `Run the agent once cleanly, then break each of its calls in each way, on that call alone and from that
call on. No scenario is needed, and the config's are not used.

Exits with 0 if nothing is found, 1 on a violation, and 3 if there is no verdict.`,
		Example: `  toolfault explore
  toolfault explore --prompt "Book flight IB3100" -- python agent.py {mcp_config} {prompt}
  toolfault explore --dry-run -o plan.json && toolfault explore --plan plan.json --shard 1/3`,
	}}
	e.fill = func(plan *experiment.Plan) (err error) {
		if depth < 1 || depth > 2 {
			return errors.New("--depth is 1 or 2")
		}
		if budget < plan.Trials {
			return fmt.Errorf("--budget counts trials, so it must be at least %d", plan.Trials)
		}
		plan.Depth, plan.Budget = depth, budget
		if plan.Kinds, err = checkKinds(kinds); err != nil {
			return err
		}
		if err := e.ensureDir(); err != nil {
			return err
		}
		e.PrintErrln("First, a clean run of each task, to see its calls.", e.describeWrites())
		if err := e.runner.PlanExploration(e.Context(), plan); err != nil {
			return noVerdict(err)
		}
		if problem := e.runner.CleanRunProblem(); problem != "" && e.dryRun {
			return noVerdict(errors.New(term.Clean(problem)))
		}
		return nil
	}
	e.bind(1)
	e.bindTryGuards()
	flags := e.Flags()
	flags.StringSliceVar(&kinds, "kinds", nil, "the `KIND`s of fault to try, with commas between (default: five for reads, eight for writes, and two once for each task)")
	flags.IntVar(&depth, "depth", 1, "2 also breaks the calls with which the agent recovers")
	flags.IntVar(&budget, "budget", 200, "the most faulted trials to run; writes come first")
	flags.BoolVar(&e.everyCase, "every-case", false, "also run the cases that would only repeat another")
	return e.Command
}

func checkKinds(typed []string) (kinds []string, err error) {
	for _, name := range typed {
		name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
		fault, err := faults.NewFault(name)
		if err == nil {
			err = fault.Validate()
		}
		if err == nil && !fault.Kind().HitsTools() {
			err = fmt.Errorf("explore breaks calls to tools, and %s acts on a model; try 'toolfault run --fault %[1]s'", name)
		}
		if err != nil {
			return nil, fmt.Errorf("--kinds: %w", err)
		}
		if !slices.Contains(kinds, name) {
			kinds = append(kinds, name)
		}
	}
	return kinds, nil
}
