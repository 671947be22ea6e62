package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/fileio"
)

// The contents of an experiment's directory.
const (
	ResultFile   = "result.json"
	PlanFile     = "plan.json"
	TrialsFolder = "trials"
)

// Save writes the result into its directory.
func (r *Result) Save() error { return fileio.WriteJSON(filepath.Join(r.Dir, ResultFile), r) }

// Save writes the plan to a file.
func (p *Plan) Save(path string) error { return fileio.WriteJSON(path, p) }

// Load reads a result from its directory, or from a file such as --json prints.
// The error is fs.ErrNotExist for a directory that holds none.
func Load(path string) (*Result, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ResultFile)
	}
	r, err := fileio.ReadJSON[Result](path, "result of run or explore", version)
	if err != nil {
		return nil, err
	}
	if r.Cases == nil || r.Plan == "" {
		return nil, fmt.Errorf("%s is no result of run or explore", path)
	}
	if dir, err := filepath.Abs(filepath.Dir(path)); err == nil && filepath.Base(path) == ResultFile {
		r.moveTo(dir)
	}
	return &r, nil
}

// moveTo follows a directory that was copied, as a CI artifact is.
func (r *Result) moveTo(dir string) {
	moved := func(trialDir string) string {
		return filepath.Join(dir, TrialsFolder, trialDir[strings.LastIndexAny(trialDir, `/\`)+1:])
	}
	if g := r.Guards; g != nil && g.Dir != "" && strings.HasPrefix(g.Dir, r.Dir) {
		g.Dir = filepath.Join(dir, strings.ReplaceAll(g.Dir[len(r.Dir):], `\`, "/"))
	}
	if r.Outage != nil {
		r.Outage.Dir = moved(r.Outage.Dir)
	}
	r.Dir = dir
	for _, c := range r.Cases {
		for i := range c.Trials {
			c.Trials[i].Dir = moved(c.Trials[i].Dir)
		}
	}
	for _, list := range [][]Cause{r.Findings, r.Warnings} {
		for i := range list {
			list[i].Dir = moved(list[i].Dir)
			for j, dir := range list[i].Dirs {
				list[i].Dirs[j] = moved(dir)
			}
		}
	}
}

// LoadPlan reads a saved plan.
func LoadPlan(path string) (*Plan, error) {
	p, err := fileio.ReadJSON[Plan](path, "plan", version)
	if err != nil {
		return nil, err
	}
	if p.Trials < 1 || p.Trials > MaxTrials || len(p.Cases) == 0 || p.Kind != Run && p.Kind != Explore {
		return nil, fmt.Errorf("%s is no plan; make one with --dry-run -o FILE", path)
	}
	return &p, nil
}
