package trial

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
)

// The files that a trial keeps beside its ledger.
const (
	accountFile = "account.json"
	stderrFile  = "agent.stderr"
	mcpFile     = "mcp.json"
	version     = 1
)

// Settings are what a trial's shims need to know of it.
type Settings struct {
	V int `json:"v"`
	// Dir is where the trial ran. Replay reads it, to follow a recording that has moved.
	Dir string `json:"dir"`
	// Config is the path of the config file, or "".
	Config string `json:"config,omitempty"`
	// Replay is the run that stands in for every server, or "".
	Replay string `json:"replay,omitempty"`
	Task   string `json:"task"`
	// Scenarios is a list in the config file's syntax.
	Scenarios json.RawMessage `json:"scenarios,omitempty"`
	// Launch is for running the trial again.
	Launch Launch `json:"launch,omitzero"`
	// Socket is where the runner answers Exchange while the trial runs.
	Socket string `json:"socket,omitempty"`
}

// A Launch holds what flags may have changed of the config. Its texts are redacted.
type Launch struct {
	// Command and Dir are set for an agent that was given after "--".
	Command []string `json:"command,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	// Prompt is set for a task that is not the config's.
	Prompt   string        `json:"prompt,omitempty"`
	Timeout  time.Duration `json:"timeout_ns"`
	MaxCalls int           `json:"max_calls"`
	// Guards are those of every server.
	Guards []string `json:"guards,omitempty"`
	// Listen is the fixed address of a long-lived agent's trials.
	Listen string `json:"listen,omitempty"`
}

// Launch describes how the bench runs a task.
func (b *Bench) Launch(task config.Task) Launch {
	l := Launch{Timeout: b.agent.Timeout, MaxCalls: b.maxCalls, Guards: b.config.Guards, Listen: b.agent.Listen}
	if b.agent.Dir == "" {
		l.Dir, _ = os.Getwd() // without one, the config's folder must do
	}
	if own := b.config.Agent; own == nil || own.Dir != b.agent.Dir || !slices.Equal(own.Command, b.agent.Command) {
		l.Dir = cmp.Or(l.Dir, b.agent.Dir)
		l.Command = b.Redactor().Command(b.agent.Command)
	}
	if own, found := b.config.Task(task.Name); !found || own.Prompt != task.Prompt {
		l.Prompt = b.Redactor().Text(task.Prompt)
	}
	return l
}

// ReadSettings returns the settings of the trial in dir, and its scenarios.
func ReadSettings(dir string) (Settings, []faults.Scenario, error) {
	s, err := fileio.ReadJSON[Settings](filepath.Join(store.LedgerOf(dir), store.TrialSettings), "trial", version)
	if err != nil {
		return s, nil, err
	}
	scenarios, err := config.ParseScenarios(s.Scenarios)
	return s, scenarios, err
}

// ReadAccount returns the account of the finished trial in dir. The error is
// fs.ErrNotExist for a run that is no such trial.
func ReadAccount(dir string) (Account, error) {
	return fileio.ReadJSON[Account](filepath.Join(store.LedgerOf(dir), accountFile), "finished trial", version)
}

// ReadRun describes the ledger at path for scoring it again. A trial brings its own
// prompt, answer, scenarios and task name. Any other run has only the config's scenarios.
// An answerPath outranks the config's.
func ReadRun(path string, cfg *config.Config, answerPath string) (run collect.Run, task string, err error) {
	account, err := ReadAccount(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return run, "", err
	}
	settings, scenarios, err := ReadSettings(path)
	if errors.Is(err, fs.ErrNotExist) {
		scenarios = cfg.Scenarios
	} else if err != nil {
		return run, "", err
	}
	if cfg.Agent != nil {
		answerPath = cmp.Or(answerPath, cfg.Agent.Answer)
	}
	for i := range scenarios {
		if at := slices.IndexFunc(cfg.Scenarios, func(s faults.Scenario) bool { return s.Name == scenarios[i].Name }); at >= 0 {
			scenarios[i].MustRecover = cfg.Scenarios[at].MustRecover
		}
	}
	run = collect.Run{
		Path: path, Said: account.said(answerPath), Crash: account.Crash, StoppedAt: account.stoppedAt(path),
		Scenarios: scenarios, CleanRuns: account.cleanLedgers(path),
	}
	return run, settings.Task, nil
}

// ReadJudged returns the account and the calls of the trial in dir, as they were
// judged when it ran. Nothing is scored again, so it needs no config.
func ReadJudged(dir string, warn func(string)) (Account, *evidence.History, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Account{}, nil, errors.New("the trial's directory is gone")
	}
	account, err := ReadAccount(dir)
	if err != nil {
		return Account{}, nil, err
	}
	facts, err := evidence.Load(store.LedgerOf(dir), nil, warn)
	facts.Prompt = account.Prompt
	facts.AddCleanRuns(account.cleanLedgers(dir), nil)
	return account, evidence.New(facts), err
}

// FirstSettings returns those of the first trial in a result's directory, or zero if it has none.
func FirstSettings(resultDir string) Settings {
	folder := filepath.Join(resultDir, experiment.TrialsFolder)
	entries, _ := os.ReadDir(folder) // a result may be kept without its trials
	for _, entry := range entries {
		if settings, _, err := ReadSettings(filepath.Join(folder, entry.Name())); err == nil {
			return settings
		}
	}
	return Settings{}
}
