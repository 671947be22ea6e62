package runner

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/llm"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/llm/prefix"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// maxRecordedBytes bounds an experiment's recordings. The trials that then have none pay in full.
const maxRecordedBytes = 256 << 20

var errOutOfTokens = errors.New("the next call to the model would pass --max-tokens")

// A sample is a task's nth trial in every case. Those share the start of a conversation, and
// each sample has its own, so that more trials still see more of a model that varies.
type sample struct {
	task string
	n    int
}

// A recording is what the model said in a sample before any fault.
type recording struct {
	prefix.Recording
	// clean is set if it is of a baseline's trial, and so whole.
	clean *cleanCalls
}

// cleanCalls are the calls of a trial with no fault.
type cleanCalls struct {
	sites []experiment.Site
	// asked holds for each site the number of calls that the model had answered before it.
	asked []int
	// costs has one for each call that the model answered.
	costs []api.Usage
}

// models is what an experiment's trials share of the agent's model.
type models struct {
	meter llm.Meter

	mu         sync.Mutex
	recordings map[sample]recording
	size       int
}

// A modelUse says which recording a trial plays, and which it may add to. The zero value is neither.
type modelUse struct {
	plays  prefix.Recording
	sample sample
}

// modelUseOf returns that of a job's nth trial.
func (r *Runner) modelUseOf(plan *experiment.Plan, j *job, n int) modelUse {
	use := modelUse{sample: sample{j.spec.Task, n}}
	// A reproducer's trials, which have no baseline, and those of a case that is sampled
	// again must be independent: the model may go wrong before the fault, as by sending no key.
	hasBaseline := slices.ContainsFunc(plan.Cases, func(s experiment.Spec) bool { return s.Task == j.spec.Task && s.IsBaseline() })
	if !hasBaseline || n >= plan.Trials {
		return modelUse{}
	}
	if j.spec.IsBaseline() || r.FreshModel {
		return use
	}
	r.models.mu.Lock()
	defer r.models.mu.Unlock()
	own := r.models.recordings[use.sample]
	if j.spec.Cell != nil && own.clean != nil && !slices.Contains(own.clean.sites, j.spec.Cell.Site) {
		own = r.models.recordings[sample{j.spec.Task, 0}] // the case was aimed at a call of that one
	}
	use.plays = own.Recording
	return use
}

// runTrial runs a trial, with its model, if the config has one, metered and replayed.
func (r *Runner) runTrial(ctx context.Context, spec trial.Spec, use modelUse) (trial.Outcome, error) {
	if !r.Bench.HasModel() {
		return r.Bench.Run(ctx, spec)
	}
	if r.models.meter.Exhausted() {
		return trial.Outcome{}, errOutOfTokens
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		mu    sync.Mutex
		costs []api.Usage
	)
	tab := llm.Tab{Limit: r.MaxTokens, Stop: func() { stop(errOutOfTokens) }, Answered: func(cost api.Usage) {
		mu.Lock()
		defer mu.Unlock()
		costs = append(costs, cost)
	}}
	player := prefix.NewPlayer(use.plays, func() bool { return spec.Scenarios != nil && mayHaveFired(spec.Dir) })
	records := use.sample.task != "" && !r.FreshModel && r.Bench.HasRealModel()
	outcome, err := r.Bench.AroundModel(func(model call.Stage) call.Stage {
		model = r.models.meter.Stage(model, tab)
		if records {
			model = r.models.meter.CountingReplayed(player.Stage(model))
		}
		return model
	}).Run(ctx, spec)
	if err != nil && errors.Is(context.Cause(ctx), errOutOfTokens) {
		return outcome, errOutOfTokens
	}
	made := recording{Recording: player.Recording()}
	if spec.Scenarios == nil && outcome.History != nil {
		mu.Lock()
		defer mu.Unlock()
		made.clean = &cleanCalls{sites: sitesOf(outcome.History), asked: askedBefore(outcome.History), costs: costs}
	}
	if err == nil && use.sample.task != "" {
		r.models.keep(use.sample, made)
	}
	return outcome, err
}

// keep stores a sample's clean recording. A shard or a resumed experiment may make no clean
// run, and then has the longest start of any faulted trial.
func (m *models) keep(s sample, made recording) {
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.recordings[s]
	if old.clean != nil || made.clean == nil && made.Len() <= old.Len() {
		return
	}
	if m.size-old.Size()+made.Size() > maxRecordedBytes {
		made.Recording = old.Recording
	}
	if m.recordings == nil {
		m.recordings = map[sample]recording{}
	}
	m.recordings[s], m.size = made, m.size-old.Size()+made.Size()
}

// mayHaveFired asks the ledger, since a fault may fire in any of the trial's processes.
func mayHaveFired(trialDir string) bool {
	for record, err := range ledger.Read(store.LedgerOf(trialDir), nil) {
		if err != nil || len(record.Faults) > 0 {
			return true
		}
	}
	return false
}

func askedBefore(h *evidence.History) (asked []int) {
	for _, c := range h.Calls {
		count := 0
		for _, record := range h.Records {
			if record.Seq < c.Seq && record.Target == call.LLMChat && record.Effect == call.Committed {
				count++
			}
		}
		asked = append(asked, count)
	}
	return asked
}

// addUsage tells the result what the model cost.
func (r *Runner) addUsage(result *experiment.Result) {
	if r.Resumed != nil {
		result.AddUsage(r.Resumed.Usage)
	}
	if !r.Bench.HasModel() {
		return
	}
	result.AddUsage(new(r.models.meter.Usage()))
	if r.models.meter.Exhausted() {
		result.TokenLimit = r.MaxTokens
	}
}
