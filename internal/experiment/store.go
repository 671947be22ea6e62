package experiment

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/toolfault/toolfault/internal/textfile"
)

// The contents of an experiment's directory.
const (
	ResultFile   = "result.json"
	PlanFile     = "plan.json"
	TrialsFolder = "trials"
)

// Save writes the result into its directory.
func (r *Result) Save() error { return save(filepath.Join(r.Dir, ResultFile), r) }

// Save writes the plan to a file.
func (p *Plan) Save(path string) error { return save(path, p) }

func save[T *Result | *Plan](path string, value T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		return fmt.Errorf("cannot save: %w", err)
	}
	return nil
}

// Load reads a result from its directory, or from a file such as --json prints.
// The error is fs.ErrNotExist for a directory that holds none.
func Load(path string) (*Result, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ResultFile)
	}
	r := &Result{}
	if err := load(path, "result of run or explore", r); err != nil {
		return nil, err
	}
	if r.Cases == nil || r.Plan == "" {
		return nil, fmt.Errorf("%s is no result of run or explore", path)
	}
	if dir, err := filepath.Abs(filepath.Dir(path)); err == nil && filepath.Base(path) == ResultFile {
		r.moveTo(dir)
	}
	return r, nil
}

// moveTo follows a directory that was copied, as a CI artifact is.
func (r *Result) moveTo(dir string) {
	moved := func(trialDir string) string {
		return filepath.Join(dir, TrialsFolder, trialDir[bytes.LastIndexAny([]byte(trialDir), `/\`)+1:])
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
		}
	}
}

// LoadPlan reads a saved plan.
func LoadPlan(path string) (*Plan, error) {
	p := &Plan{}
	if err := load(path, "plan", p); err != nil {
		return nil, err
	}
	if p.Trials < 1 || p.Trials > MaxTrials || len(p.Cases) == 0 || p.Kind != Run && p.Kind != Explore {
		return nil, fmt.Errorf("%s is no plan; make one with --dry-run -o FILE", path)
	}
	return p, nil
}

func load[T *Result | *Plan](path, what string, into T) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s at %s: %w", what, path, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var stamp struct{ V int }
	if json.Unmarshal([]byte(text), &stamp) == nil && stamp.V > version {
		return fmt.Errorf("%s has format %d, but this toolfault reads only %d; upgrade toolfault", path, stamp.V, version)
	}
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("%s is no %s: %w", path, what, err)
	}
	return nil
}
