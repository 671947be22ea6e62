package runner

import (
	"cmp"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// linkCovers gives each job the earlier one that may cover it.
func (r *Runner) linkCovers(jobs []*job) {
	if r.EveryCase {
		return
	}
	specs := make([]experiment.Spec, len(jobs))
	for i, j := range jobs {
		specs[i] = j.spec
	}
	for i, cover := range experiment.Covers(specs) {
		jobs[i].cover = jobs[cover]
	}
}

// skipIfCovered marks a job that would only repeat another, once that one's trials have ended.
func (r *Runner) skipIfCovered(j *job) bool {
	if j.cover == nil || slices.ContainsFunc(j.trials, func(t *experiment.Trial) bool { return t != nil }) {
		return false
	}
	j.cover.running.Wait()
	for _, t := range j.cover.trials {
		if t == nil || t.Error != "" || mayHaveCalledAgain(t.Dir, j.spec.Cell.Site) {
			return false
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	j.coveredBy = j.cover.spec.Name
	r.total -= len(j.trials)
	return true
}

// mayHaveCalledAgain is false only if a trial's whole ledger shows the site to be the last call of its tool.
func mayHaveCalledAgain(trialDir string, site experiment.Site) bool {
	calls, torn := 0, false
	for record, err := range ledger.Read(store.LedgerOf(trialDir), func(string) { torn = true }) {
		if err != nil {
			return true
		}
		if record.Method != site.Method || site.ByArguments && record.Write != nil && *record.Write != site.Write {
			continue
		}
		failedOverToIt := slices.ContainsFunc(record.Attempts, func(a ledger.Attempt) bool {
			return a.Server == site.Server && cmp.Or(a.Tool, record.Tool) == site.Tool && !a.OtherWriter
		})
		if record.Server == site.Server && record.Tool == site.Tool || failedOverToIt {
			calls += 1 + evidence.TimesGuarded(&record, call.Retried)
		}
	}
	return torn || calls != site.Nth
}
