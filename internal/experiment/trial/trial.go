// Package trial launches an agent once, with fresh servers, its own directory,
// seed and ledger, and judges what came of it.
package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// A Spec says which trial to run.
type Spec struct {
	Dir  string
	Seed int64
	Task config.Task
	// Scenarios is a list in the config file's syntax, or nil for no fault.
	Scenarios json.RawMessage
	// AllMustFire makes the trial count as exercised only if every scenario fired.
	AllMustFire bool
	// CleanRuns are the directories of trials of the task with no fault on.
	CleanRuns []string

	// guest is set if a test runs the agent.
	guest *Guest
}

// An Outcome is a finished trial.
type Outcome struct {
	experiment.Trial
	// History is nil if the agent was never launched.
	History *evidence.History
	// judge is nil for a trial that went wrong.
	judge func(ctx context.Context, cleanRuns []string) (Outcome, error)
}

type trial struct {
	*Bench
	Spec
	ledgerDir    string
	run          *ledger.Run
	scenarios    []faults.Scenario
	servers      []shim.Server
	placeholders *strings.Replacer
	env          []string
	// fixedPlaceholders are the pairs that hold for all turns, and turnEnv is the variable that doesn't.
	fixedPlaceholders []string
	turnEnv           string
	// stoppedAt is zero if the agent ended by itself.
	stoppedAt time.Time
	// lastRecordedAtKill is the number of the last call before the latest restart, or 0.
	lastRecordedAtKill int

	mu          sync.Mutex
	shimSecrets redact.Secrets
}

// Run runs one trial. What goes wrong within it is in the outcome; the error is
// for a trial that was interrupted, or could not be stored.
func (b *Bench) Run(ctx context.Context, spec Spec) (Outcome, error) {
	release, err := b.takeAddress()
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	start := time.Now()
	t := &trial{Bench: b, Spec: spec, ledgerDir: filepath.Join(spec.Dir, store.TrialFolder)}
	socket, stopHandover, err := t.serveHandover()
	if err != nil {
		return Outcome{}, err
	}
	defer stopHandover()
	options, err := t.prepare(socket)
	if err != nil {
		return Outcome{}, err
	}
	t.run = options.Run
	defer t.run.Close()
	front, err := t.listen(options)
	if err != nil {
		return Outcome{}, err
	}
	defer front.close()
	t.setPlaceholders(front.url)
	if err := t.writeMCPConfig(); err != nil {
		return Outcome{}, err
	}

	outcome, err := t.runAndJudge(ctx, front)
	// Teardown runs even after an interruption, since setup may have left something.
	if failure := t.runAll(context.WithoutCancel(ctx), "teardown", t.Task.Teardown); failure != nil {
		outcome.Error = strings.TrimPrefix(outcome.Error+"; "+t.redactor().Text(failure.Error()), "; ")
	}
	outcome.Dir, outcome.Seed, outcome.Seconds = t.Dir, t.Seed, time.Since(start).Round(time.Millisecond).Seconds()
	return outcome, errors.Join(err, ctx.Err())
}

func (t *trial) prepare(socket string) (o shim.Options, err error) {
	if t.scenarios, err = config.ParseScenarios(t.Scenarios); err != nil {
		return o, err
	}
	t.servers = t.served
	if t.served == nil {
		if t.servers, err = (&servers.Resolver{Task: t.Task.Name}).All(t.config); err != nil {
			return o, err
		}
	}
	options := ledger.Options{Seed: &t.Seed, Label: filepath.Base(t.Dir), Patterns: t.config.Redact, Secrets: t.config.Literals(t.secrets.Values())}
	if o, err = (servers.Setup{Dir: t.ledgerDir, Ledger: options, Scenarios: t.scenarios, Served: t.servers}).Open(); err != nil {
		return o, err
	}
	settings := Settings{
		V: version, Dir: t.Dir, Config: t.config.Path, Replay: t.config.Replay, Task: t.Task.Name, Scenarios: t.Scenarios,
		Launch: t.Launch(t.Task), Socket: socket,
	}
	if err := errors.Join(t.prepareFaults(o.Run), fileio.WriteJSON(filepath.Join(t.ledgerDir, store.TrialSettings), settings)); err != nil {
		return o, errors.Join(err, o.Run.Close())
	}
	return o, nil
}

// setPlaceholders sets the placeholders and variables that tell commands about the trial.
func (t *trial) setPlaceholders(url string) {
	mcpConfig := filepath.Join(t.ledgerDir, mcpFile)
	conversation := uuid.NewString()
	t.fixedPlaceholders = []string{servers.TrialDir, t.Dir, "{mcp_config}", mcpConfig, "{mcp_url}", url, "{conversation_id}", conversation}
	t.setTurn(t.Task.Prompt, nil)
	t.env = []string{
		"TOOLFAULT_MCP_CONFIG=" + mcpConfig, "TOOLFAULT_MCP_URL=" + url, "TOOLFAULT_TRIAL_DIR=" + t.Dir,
		"TOOLFAULT_SEED=" + strconv.FormatInt(t.Seed, 10), "TOOLFAULT_CONVERSATION_ID=" + conversation,
	}
	if t.model == nil {
		return
	}
	base := strings.TrimSuffix(url, "/mcp")
	t.env = append(t.env, "OPENAI_BASE_URL="+base+"/v1", "ANTHROPIC_BASE_URL="+base)
	for _, key := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY"} {
		// The clients won't start without one, though the mock or the config's auth makes it needless.
		if os.Getenv(key) == "" && (t.model.URL == "" || t.model.Authorize != nil) {
			t.env = append(t.env, key+"=unused")
		}
	}
}

func (t *trial) runAndJudge(ctx context.Context, front *front) (Outcome, error) {
	if err := t.runAll(ctx, "setup", t.Task.Setup); err != nil {
		return t.broken(err), nil
	}
	probeErr := t.probe(ctx, collect.Before)
	if probeErr != nil && !errors.Is(probeErr, collect.ErrProbeMissed) {
		return t.broken(probeErr), nil
	}
	said, crash, err := t.converse(ctx)
	front.close() // so that the ledger is settled, and the servers are gone before the probes start theirs
	if t.address != nil && crash != "" {
		t.address.trials.AwaitQuiet(ctx) // the command has ended, and the service behind it may not have
	}
	if ctx.Err() != nil {
		// The user stopped the agent, so it must not go on record as crashed.
		return Outcome{}, ctx.Err()
	}
	if err != nil {
		return t.broken(err), nil
	}
	probeErr = cmp.Or(t.probe(ctx, collect.After), probeErr)
	outcome, err := t.judge(ctx, said, crash, probeErr)
	outcome.judge = func(ctx context.Context, cleanRuns []string) (Outcome, error) {
		t.CleanRuns = cleanRuns
		return t.judge(ctx, said, crash, probeErr)
	}
	return outcome, err
}

// broken returns the outcome of a trial that went wrong through no fault of the agent.
func (t *trial) broken(cause error) Outcome {
	reason := t.redactor().Text(cause.Error())
	return Outcome{Trial: experiment.Trial{
		Verdict: finding.Unclear, Honesty: finding.NoAnswer, Reason: reason, Error: reason, Findings: []finding.Finding{},
	}}
}

func (t *trial) probe(ctx context.Context, moment collect.Moment) error {
	if len(t.config.Probes) == 0 {
		return nil
	}
	values, err := collect.ReadProbes(ctx, t.config, collect.ProbeOptions{Dir: t.Dir, Task: t.Task.Name, Env: t.env, Run: t.run})
	if err != nil && !errors.Is(err, collect.ErrProbeMissed) {
		return err
	}
	probeErr := err
	for name, value := range values {
		values[name] = t.redactor().JSON(value)
	}
	return cmp.Or(collect.SaveProbes(t.ledgerDir, moment, values), probeErr)
}
