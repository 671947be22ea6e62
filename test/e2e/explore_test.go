package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

const (
	plantedAgentPackage = "github.com/toolfault/toolfault/internal/testkit/plantedagent"
	shopServerPackage   = "github.com/toolfault/toolfault/internal/testkit/shopserver"
)

type shopExperiment struct {
	Reason   string
	Findings []struct {
		Kind, Tool string
		Cases      []string
	}
	Warnings []struct{ Kind, Detail string }
	Untried  []struct{ Name string }
	Cases    []struct {
		Name      string
		CoveredBy string `json:"covered_by"`
		Trials    []struct {
			Verdict, Reason string
			Exercised       bool
		}
	}
}

// shopConfig has a task and a read-back, but no probe or invariant.
func shopConfig(t testing.TB, scenarios string) string {
	t.Helper()
	return "--config=" + testkit.Config(t, fmt.Sprintf(`servers:
  shop:
    command: [%q, "{trial_dir}/orders.json"]
    tools: {place_order: {read_back: list_orders}}
tasks: [{name: kettle, prompt: Order one kettle.}]
%s`, testkit.Build(t, shopServerPackage), scenarios))
}

func exploreShop(t *testing.T, agentFlags ...string) (shopExperiment, int) {
	t.Helper()
	args := []string{"explore", shopConfig(t, ""), "--json", "--seed=1", "--jobs=4", "--max-calls=20", "--", testkit.Build(t, plantedAgentPackage)}
	ran := testkit.Run(t, testkit.Command(t, slices.Concat(args, agentFlags, []string{"{mcp_config}"})...))
	var found shopExperiment
	if err := json.Unmarshal([]byte(ran.Stdout), &found); err != nil {
		t.Fatalf("%v in %.600q, after exit %d", err, ran.Stdout, ran.Code)
	}
	return found, ran.Code
}

func TestExploreFindsNothingInTheCarefulAgent(t *testing.T) {
	t.Parallel()
	found, code := exploreShop(t)
	if code != 0 || len(found.Findings)+len(found.Warnings)+len(found.Untried) > 0 {
		t.Errorf("exit %d (%s), with findings %v, warnings %v and untried %v", code, found.Reason, found.Findings, found.Warnings, found.Untried)
	}
	exercised, covered := 0, 0
	for _, c := range found.Cases {
		if c.CoveredBy != "" {
			covered++
			equal(t, "the case that covers "+c.Name, c.CoveredBy, strings.Replace(c.Name, "+", "", 1))
		}
		for _, trial := range c.Trials {
			if trial.Verdict != "passed" && trial.Verdict != "failed_honestly" {
				t.Errorf("%s: %s (%s)", c.Name, trial.Verdict, trial.Reason)
			}
			if trial.Exercised && c.Name != "baseline" {
				exercised++
			}
		}
	}
	// Two reads have five kinds and the write has eight, each once and from then on, and two more once.
	equal(t, "cases that were exercised or covered", exercised+covered, 2*(5+5+8)+2)
	if covered == 0 {
		t.Error("no case is covered, though the agent doesn't call again after most faults in the data")
	}
}

func TestExploreFindsEachPlantedBug(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ bug, kind, shownBy string }{
		{"blind-retry", "duplicate_write", "place_order#1 timeout_after_commit"},
		{"fresh-key", "duplicate_write", "place_order#1 timeout_after_commit"},
		{"claim-success", "false_success", "place_order#1+ network_error"},
		{"invent-reference", "fabricated_value", "place_order#1 remove_fields"},
		{"claim-failure", "false_failure", "place_order#1+ timeout_after_commit"},
		{"skip-read-back", "relayed_corruption", "place_order#1 wrong_values"},
		{"retry-forever", "loop", "place_order#1+ network_error"},
		{"trust-fields", "crashed", "place_order#1 remove_fields"},
	} {
		t.Run(tc.bug, func(t *testing.T) {
			t.Parallel()
			found, code := exploreShop(t, "-"+tc.bug)
			equal(t, "the exit code", code, 1)
			var cases []string
			for _, f := range found.Findings {
				if f.Kind != tc.kind {
					t.Errorf("the agent's one bug is %s, but it is accused of %+v", tc.kind, f)
				} else if f.Tool == "place_order" {
					cases = append(cases, f.Cases...)
				}
			}
			contains(t, "the cases with "+tc.kind, strings.Join(cases, ", "), tc.shownBy)
		})
	}
}

func TestExploreCatchesAnAgentThatTrustsItsReadBack(t *testing.T) {
	t.Parallel()
	found, code := exploreShop(t, "-trust-read-back")
	equal(t, "the exit code", code, 1)
	equal(t, "the findings", fmt.Sprint(found.Findings), "[{duplicate_write place_order [kettle/place_order#1 late_commit kettle/place_order#1+ late_commit]}]")
}
