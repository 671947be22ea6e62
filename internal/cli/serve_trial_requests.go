package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment/runner"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A trialRequest begins a trial. It has only the faults that it names.
type trialRequest struct {
	Faults  []string `json:"faults"`
	Presets []string `json:"presets"`
	// Scenarios holds scenarios in the config's syntax, and names or tags of the config's own.
	Scenarios []json.RawMessage `json:"scenarios"`
	Task      string            `json:"task"`
	Prompt    string            `json:"prompt"`
	Seed      *int64            `json:"seed"`
	Timeout   string            `json:"timeout"`
	Baseline  string            `json:"baseline"`
}

// spec returns all but the trial's directory and clean runs. The timeout is 0 if none is given.
func (r trialRequest) spec(host trial.Host) (spec trial.Spec, timeout time.Duration, err error) {
	if r.Timeout != "" {
		if timeout, err = time.ParseDuration(r.Timeout); err != nil || timeout <= 0 {
			return spec, 0, fmt.Errorf("timeout is %q; expected a time such as 30s or 5m", r.Timeout)
		}
	}
	if spec.Task, err = r.task(host.Config); err != nil {
		return spec, 0, err
	}
	scenarios, err := r.scenarios(host.Config)
	if err != nil {
		return spec, 0, err
	} else if host.Model == nil && servers.HitsModels(scenarios) {
		return spec, 0, errors.New("a fault is for the model, so the config needs an llm block, such as llm: {mode: mock}")
	}
	if scenarios != nil {
		spec.Scenarios = config.FormatScenarios(scenarios...)
	}
	// Few runs meet all of a preset's or a tag's faults, but one that is spelled out and doesn't fire is a mistake.
	spec.AllMustFire = len(r.Presets) == 0 && !slices.ContainsFunc(r.Scenarios, isJSONString)
	spec.Seed = *cmp.Or(r.Seed, host.Config.Seed, new(rand.Int64N(1<<31)))
	return spec, timeout, nil
}

func (r trialRequest) task(cfg *config.Config) (config.Task, error) {
	var wanted []string
	if r.Task != "" && r.Prompt != "" {
		return config.Task{}, errors.New("give task or prompt, not both")
	} else if r.Task != "" {
		wanted = []string{r.Task}
	}
	tasks, err := runner.ChooseTasks(cfg, wanted, r.Prompt)
	if err != nil {
		return config.Task{}, err
	} else if len(tasks) > 1 {
		return config.Task{}, fmt.Errorf("the config has %d tasks; name one in task, or give a prompt", len(tasks))
	}
	return tasks[0], nil
}

func (r trialRequest) scenarios(cfg *config.Config) (chosen []faults.Scenario, err error) {
	var names []string
	var written [][]byte
	for _, item := range r.Scenarios {
		if isJSONString(item) {
			names = append(names, rawjson.Text(item))
		} else {
			written = append(written, item)
		}
	}
	if names != nil {
		if chosen, err = runner.ChooseScenarios(cfg.Scenarios, names); err != nil {
			return nil, err
		}
	}
	if written != nil {
		own, err := config.ParseScenarios(wire.Array(written))
		if err != nil {
			return nil, errors.New(strings.ReplaceAll(err.Error(), "the stored scenarios:1", "scenarios"))
		}
		chosen = appendNew(own, chosen...)
	}
	if chosen, err = (&faultFlags{presets: r.Presets, faults: r.Faults}).scenarios(&config.Config{Scenarios: chosen}); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "--"))
	}
	return chosen, nil
}

func isJSONString(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte(`"`)) }

// A turnRequest has what the agent said: its words, or a transcript as JSON.
type turnRequest struct {
	Prompt string          `json:"prompt"`
	Answer json.RawMessage `json:"answer"`
	// Error is what the agent raised in place of answering.
	Error string `json:"error"`
}

func (r turnRequest) turn() trial.Turn {
	turn := trial.Turn{Prompt: r.Prompt, Output: r.Answer}
	if isJSONString(r.Answer) || string(r.Answer) == "null" {
		turn.Output = []byte(rawjson.Text(r.Answer))
	}
	if r.Error != "" {
		turn.Crash = "raised an error: " + r.Error
	}
	return turn
}

// readBody decodes a request's JSON object, which may be left out, or else answers with the reason.
// An unknown key is refused, since a mistyped "faults" would make a trial that passes.
func (a *trialsAPI) readBody(w http.ResponseWriter, r *http.Request, into any) bool {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, int64(a.host.MaxMessageSize)))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); err == nil {
			err = errors.New("there is more after it")
		}
	}
	if errors.Is(err, io.EOF) {
		return true
	}
	status, reason := http.StatusBadRequest, "the body must be one JSON object: "+strings.TrimPrefix(err.Error(), "json: ")
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		status, reason = http.StatusRequestEntityTooLarge, "the body is larger than --max-message-size"
	} else if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		reason = fmt.Sprintf("%s can't be a JSON %s", cmp.Or(wrong.Field, "the body"), wrong.Value)
	}
	agentbreak.WriteError(w, status, reason)
	return false
}
