package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
)

// unfinishedFolder takes the trials that were cut short when their experiment is resumed. Their ledgers may tell of real writes.
const unfinishedFolder = "unfinished"

// restore gives the jobs the trials that had finished before the experiment was resumed.
func (r *Runner) restore(plan *experiment.Plan, jobs []*job) {
	earlier := map[string][]experiment.Trial{}
	for _, c := range r.Resumed.Cases {
		earlier[c.Title()] = c.Trials
	}
	for _, j := range jobs {
		for _, t := range earlier[j.spec.Title()] {
			number, err := strconv.Atoi(t.Dir[strings.LastIndexByte(t.Dir, '-')+1:])
			// A trial that went wrong, as when its setup failed, may be why the user stopped.
			if err != nil || number < 1 || number > experiment.MaxTrials || t.Error != "" {
				continue
			}
			if more := number - len(j.trials); more > 0 {
				j.trials, r.total = append(j.trials, make([]*experiment.Trial, more)...), r.total+more
			}
			j.trials[number-1] = &t
			r.total--
		}
		if first := j.trials[0]; first != nil && plan.Depth > 1 {
			_, history, _ := trial.ReadJudged(first.Dir, nil) // without its calls, no case derives from it
			j.sites = sitesOf(history)
		}
	}
}

// setAside makes room for a trial that is run again.
func (r *Runner) setAside(dir string) error {
	if _, err := os.Lstat(dir); r.Resumed == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	folder := filepath.Join(r.Dir, unfinishedFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for n := 1; ; n++ {
		place := filepath.Join(folder, filepath.Base(dir)+"."+strconv.Itoa(n))
		if _, err := os.Lstat(place); err != nil {
			return os.Rename(dir, place)
		}
	}
}
