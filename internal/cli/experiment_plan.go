package cli

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

func (e *experimentCommand) plan() (*experiment.Plan, error) {
	if e.earlier != nil {
		return e.planOfEarlier()
	}
	if e.planPath != "" {
		defer exitIfStuckReading(e.Command)()
		plan, err := experiment.LoadPlan(e.planPath)
		if err == nil && plan.Kind != e.kind {
			err = fmt.Errorf("%s is a plan for 'toolfault %s'", e.planPath, plan.Kind)
		}
		return plan, err
	}
	plan, seeded := experiment.NewPlan(e.kind, e.seed, e.trials), e.Flags().Changed("seed")
	switch {
	case seeded:
	case e.config.Seed != nil:
		plan.Seed, seeded = *e.config.Seed, true
	case e.shardText == "":
		plan.Seed, seeded = rand.Int64N(1<<31), true
	}
	if err := e.fill(plan); err != nil {
		return nil, err
	}
	if !seeded {
		plan.Seed = plan.SharedSeed()
	}
	return plan, nil
}

func (e *experimentCommand) showPlan(plan *experiment.Plan) error {
	if e.output != "" {
		if err := plan.Save(e.output); err != nil {
			return err
		}
	}
	if estimate, known := e.runner.Estimate(plan); known {
		defer e.PrintErrln(report.Estimate(estimate))
	}
	if e.asJSON {
		return writeJSON(e.OutOrStdout(), plan)
	}
	e.PrintErrln(describeWork(plan, e.runner.Shard, e.jobs), e.describeWrites())
	return report.WritePlan(e.OutOrStdout(), plan, e.runner.Shard)
}

// announce says how many trials are about to run.
func (e *experimentCommand) announce(plan *experiment.Plan) string {
	if e.describe != nil && !e.choseTrials() {
		return e.describe(plan)
	}
	text := describeWork(plan, e.runner.Shard, e.jobs)
	if e.runner.Resample != (experiment.Resample{}) {
		text += " Failing cases may get more."
	}
	if e.runner.Resumed != nil {
		text += " Those that had finished are kept."
	}
	return text
}

func describeWork(plan *experiment.Plan, shard experiment.Shard, jobs int) string {
	cases := 0
	for _, held := range plan.HeldBy(shard) {
		if held {
			cases++
		}
	}
	text := fmt.Sprintf("%s (%s × %d), %d at a time, seed %d", term.Count(cases*plan.Trials, "trial"), term.Count(cases, "case"), plan.Trials, jobs, plan.Seed)
	if plan.Depth > 1 {
		text += fmt.Sprintf(", and more for the recovery calls, up to the budget of %d", plan.Budget)
	}
	return text + "."
}

func (e *experimentCommand) describeWrites() string {
	var names []string
	for _, server := range e.config.Servers {
		if server.Replay == "" && server.Mock == "" {
			names = append(names, server.Name)
		}
	}
	if e.config.Replay != "" || names == nil && len(e.config.Servers) > 0 {
		return "No server takes real writes: all are replayed or mocked."
	}
	if names == nil {
		return "Real writes go to the servers of the agent's own registered config."
	}
	return "Real writes go to: " + strings.Join(names, ", ") + "."
}
