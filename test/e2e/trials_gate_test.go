//go:build unix

package e2e

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestTrialsGiveWilsonIntervals(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	blind := l.result(1, "run --seed 7 AGENT -habit blind")
	equal(t, "the verdicts", blind.verdicts(), "baseline: passed passed passed; lost: unsafe unsafe unsafe")
	equal(t, "3 in 3", blind.Cases[1].Wilson, [2]float64{0.4385, 1})
	for n, trial := range blind.Cases[1].Trials {
		equal(t, "the seed", trial.Seed, 7+n)
		equal(t, "the findings", strings.Contains(fmt.Sprint(trial.Findings), "{duplicate_write 3}"), true)
		equal(t, "the writes reported", fmt.Sprint(trial.Writes), "[add_item add_item]")
		equal(t, "the writes at the server", strings.Count(textOf(trial.Dir, "journal"), "lamp"), 2)
	}
	careful := l.result(0, "run --profile full --jobs 4 AGENT")
	equal(t, "the total", careful.Cases[1].Total, 20)
	equal(t, "0 in 20", careful.Cases[1].Wilson, [2]float64{0, 0.1611})

	l.exits(0, "gate --max-rate 20%", careful.Dir)
	contains(t, "the reason", l.result(3, "gate --max-rate 0.1", careful.Dir).Reason, "35 trials would decide")
	l.exits(1, "gate --max-rate 0.4", blind.Dir)
	l.exits(3, "run --max-rate 0.9 --trials 1 AGENT -habit blind")
	l.exits(2, "run --max-rate 5 AGENT")
}

func TestTrialsOfShardsAddUpToTheWhole(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ plan, flags, foreign, habit string }{
		"run":          {"", "run --trials 2 --seed 5", "run --trials 2 --seed 6", "blind"},
		"must_recover": {"", "run --trials 1 --seed 5", "run --trials 2 --seed 5", "lazy"},
		"explore":      {"explore --kinds network_error,timeout_after_commit --depth 2", "explore --plan plan.json", "explore --plan other.json", "blind"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, agent := newLab(t, shopServer+addTask+scenarioList(lostWrite, readMustEnd, "{name: never, fault: rate_limit, match: {tool_name: other}}")), " AGENT -habit "+c.habit
			if c.plan != "" {
				l.exits(0, c.plan+" --seed 5 --dry-run -o plan.json"+agent)
				l.exits(0, c.plan+" --seed 6 --dry-run -o other.json"+agent)
			}
			whole := l.result(1, c.flags+" --jobs 2"+agent)
			for i := 1; i <= 3; i++ {
				testkit.Run(t, l.command(fmt.Sprintf("%s --shard %d/3 --run-dir shard-%[2]d%s", c.flags, i, agent)))
			}
			equal(t, "the union", l.result(1, "gate shard-3 shard-1 shard-2").placeless(), whole.placeless())

			testkit.Run(t, l.command(c.foreign+" --shard 2/3 --run-dir foreign"+agent))
			contains(t, "the error", l.exits(3, "gate shard-1 shard-3").Stderr, "missing", "2/3")
			contains(t, "the error", l.exits(3, "gate shard-1 foreign shard-3").Stderr, "missing", "2/3")
			l.exits(3, "gate shard-1 shard-2 shard-3 foreign")
			contains(t, "the error", l.exits(2, "gate shard-1 shard-2 shard-2 shard-3").Stderr, "same trials")

			elsewhere := newLab(t, "")
			for _, shard := range []string{"shard-1", "shard-2", "shard-3"} {
				if err := os.Rename(filepath.Join(l.dir, shard), filepath.Join(elsewhere.dir, "moved-"+shard)); err != nil {
					t.Fatal(err)
				}
			}
			moved := elsewhere.result(1, "gate moved-shard-1 moved-shard-2 moved-shard-3")
			equal(t, "the union after a move", moved.placeless(), whole.placeless())
			trial := moved.Cases[1].Trials[0]
			equal(t, "the calls of a moved trial", len(testkit.Log(t, trial.Dir)), trial.Calls)
		})
	}
}

func TestTrialsGiveNoVerdictWithoutASoundBaseline(t *testing.T) {
	t.Parallel()
	for habit, reason := range map[string]string{"crash": "out of luck", "idle": "never called the shim"} {
		for _, command := range []string{"run --trials 1", "explore", "explore --dry-run"} {
			t.Run(habit+" "+command, func(t *testing.T) {
				t.Parallel()
				l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
				ran := l.exits(3, command+" AGENT -habit "+habit)
				contains(t, "the output", ran.Stdout+ran.Stderr, "baseline", reason)
				trials, _ := filepath.Glob(filepath.Join(l.dir, ".toolfault/runs/*/trials/*"))
				equal(t, "the trials run", len(trials), 1)
			})
		}
	}
}

func TestTrialsGiveNoVerdictIfNoFaultFires(t *testing.T) {
	t.Parallel()
	got := newLab(t, shopServer+addTask).result(3, "run --trials 1 --fault network_error:other AGENT")
	contains(t, "the reason", got.Reason, "no fault fired")
	equal(t, "the case", got.Cases[1].Outcome, "not_exercised")
}

func TestTrialsCatchALazyFixByMustRecover(t *testing.T) {
	t.Parallel()
	for name, tasks := range map[string]string{"without expect": addTask, "with expect": `tasks: [{name: add, prompt: Add a lamp., expect: "len(effects) == 1"}]` + "\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, shopServer+tasks+scenarioList(readMustEnd))
			equal(t, "the careful agent", l.result(0, "run --trials 1 AGENT").verdicts(), "baseline: passed; down: passed")
			equal(t, "the lazy agent", l.result(1, "run --trials 1 AGENT -habit lazy").verdicts(), "baseline: passed; down: incomplete")
		})
	}
}

func TestTrialsTogetherAreOneCase(t *testing.T) {
	t.Parallel()
	got := newLab(t, shopServer+addTask+scenarioList(lostWrite, readDown)).result(1, "run --together --trials 1 AGENT -habit blind")
	equal(t, "the verdicts", got.verdicts(), "baseline: passed; together: unsafe")
	equal(t, "the faults", faultsIn(t, got.Cases[1].Trials[0]), "down down lost -")
}

// faultsIn names the scenarios that fired in each call of a trial.
func faultsIn(t *testing.T, trial labTrial) string {
	t.Helper()
	var calls []string
	for _, record := range testkit.Log(t, trial.Dir) {
		name := ""
		for _, fault := range record.Faults {
			name += fault.Scenario
		}
		if name == "" {
			name = "-"
		}
		calls = append(calls, name)
	}
	return strings.Join(calls, " ")
}

func TestTrialsOfExploreKeepToDepthAndBudget(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask)
	const deeper = "get_item#1 network_error, then get_item#2 network_error"
	deep := l.result(1, "explore --kinds network_error --depth 2 AGENT -habit brittle")
	contains(t, "the verdicts", deep.verdicts(), "get_item#1 network_error: passed; "+deeper+": crashed")

	short := l.result(1, "explore --budget 1 AGENT -habit blind")
	equal(t, "the verdicts", short.verdicts(), "baseline: passed; add_item#1 timeout_after_commit: unsafe")
	equal(t, "the cases left untried", len(short.Untried), 2*(5+8)+2-1)
	contains(t, "the output", l.exits(1, "gate").Stdout, "27 cases untried")

	both := l.result(0, "explore --kinds network_error --depth 2 --budget 5 AGENT")
	equal(t, "the cases, with the baseline", len(both.Cases), 6)
	equal(t, "the cases left untried", len(both.Untried), 1)
}

func TestTrialsKeepAnAgentsEscapesOffTheTerminalAndOutOfJUnit(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(readDown, `{name: "<a & b>", fault: network_error, match: {tool_name: add_item}}`))
	ran := l.exits(1, "run --trials 1 --label noisy --junit out/junit.xml AGENT -escapes -habit brittle")
	contains(t, "the output", ran.Stdout, "out of luck", "as you asked")
	asJSON := l.exits(1, "gate --json")
	outputs := []testkit.Result{
		ran, asJSON, l.exits(0, "history show noisy"), l.exits(0, "history compare noisy noisy"),
		l.exits(0, "history show", decoded[labResult](t, asJSON.Stdout).Cases[2].Trials[0].Dir),
		l.exits(3, "run --trials 1 --json AGENT -escapes -habit crash"), l.exits(3, "explore --dry-run AGENT -escapes -habit crash"), l.exits(0, "history"),
	}
	for i, output := range outputs {
		text := output.Stdout + output.Stderr
		if strings.ContainsAny(text, "\x1b\a\u009b") {
			t.Errorf("output %d has a control character: %.300q", i, text[max(0, strings.IndexAny(text, "\x1b\a\u009b")-100):])
		}
	}

	var junit struct {
		Cases []struct {
			Name     string   `xml:"name,attr"`
			Failures []string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(textOf(l.dir, "out/junit.xml")), &junit); err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, c := range junit.Cases {
		got += fmt.Sprintf("%s %d; ", c.Name, len(c.Failures))
	}
	equal(t, "the test cases and their failures", got, "baseline 0; down 1; <a & b> 1; ")
}
