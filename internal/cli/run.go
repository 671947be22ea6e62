package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/runner"
	"github.com/toolfault/toolfault/internal/proxy/servers"
)

func newRunCommand() *cobra.Command {
	var (
		chosen   faultFlags
		only     []string
		together bool
	)
	e := &experimentCommand{kind: experiment.Run, Command: &cobra.Command{
		Use:   "run [flags] [-- AGENT [ARG...]]",
		Short: "Run the agent under each configured scenario, and judge every trial",
		Long: `Run the agent with no fault and then under each scenario, and judge every trial.

The agent finds its servers through {mcp_config} or {mcp_url}, or through a config of its own in which
toolfault is registered. Its stdout is its answer.

Exits with 0 if the gate passes, 1 on a violation, and 3 if there is no verdict.`,
		Example: `  toolfault run
  toolfault run --preset mcp-lost-writes --profile full --junit results.xml
  toolfault run --fault timeout_after_commit:book_flight -- python agent.py {mcp_config} {prompt}`,
	}}
	e.fill = func(plan *experiment.Plan) error {
		scenarios, err := chosen.scenarios(e.config)
		if err == nil {
			scenarios, err = runner.ChooseScenarios(scenarios, only)
		}
		if err == nil && e.config.LLM == nil && servers.HitsModels(scenarios) {
			err = errors.New("a scenario is for the model, so the config needs an llm block, such as llm: {mode: mock}")
		}
		runner.PlanScenarios(plan, e.runner.Tasks, scenarios, together)
		return err
	}
	e.bind(3)
	chosen.bind(e.Command)
	e.Flags().StringArrayVar(&only, "scenario", nil, "only the scenario with this `NAME` or tag (repeatable)")
	e.Flags().BoolVar(&together, "together", false, "turn all scenarios on at once, as one case")
	return e.Command
}
