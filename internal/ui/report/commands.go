package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// A Command is a line for a user to copy, with a word for what it does.
type Command struct{ Label, Line string }

// Commands writes the commands that lead on from a result, to be run in the project's folder.
type Commands struct {
	result   *experiment.Result
	settings trial.Settings
	// project is the current directory if that is the project's. Otherwise it is "", and paths are absolute.
	project string
}

// CommandsFor reads from a result's trials where its project is.
func CommandsFor(r *experiment.Result) Commands {
	c := Commands{result: r}
	for _, each := range r.Cases {
		if len(each.Trials) > 0 {
			c.settings = trial.FirstSettings(resultDirOf(each.Trials[0].Dir))
			break
		}
	}
	// With no config, or with that of another machine, any folder will do.
	here, _ := os.Getwd()
	if _, err := os.Stat(c.settings.Config); err != nil || fileio.SameFile(here, filepath.Dir(c.settings.Config)) {
		c.project = here
	}
	return c
}

// resultDirOf also serves for merged shards, which have no directory of their own.
func resultDirOf(trialDir string) string { return filepath.Dir(filepath.Dir(trialDir)) }

func word(text string) string { return term.ShellWord(term.Clean(text)) }

func (c Commands) path(path string) string {
	if relative, err := filepath.Rel(c.project, path); err == nil && c.project != "" && filepath.IsLocal(relative) {
		path = relative
	}
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "~") {
		path = "." + string(filepath.Separator) + path
	}
	return word(path)
}

// Of returns the commands for one of a case's trials.
func (c Commands) Of(owner experiment.Case, t experiment.Trial) []Command {
	if t.Fails && (t.Exercised || owner.IsBaseline()) {
		return c.ofFailure(owner.Ref(t), "")
	}
	return []Command{c.log(t.Dir)}
}

// OfCause returns the commands for a failing cause's first trial.
func (c Commands) OfCause(cause experiment.Cause) []Command {
	return c.ofFailure(cause.Example(), cause.Kind)
}

// ofFailure takes the kind of finding to keep, or "" for the trial's weightiest.
func (c Commands) ofFailure(t experiment.TrialRef, kind finding.Kind) []Command {
	all := []Command{{"run again", c.again(t)}}
	if !t.Case.IsBaseline() {
		all = append(all, Command{"minimize", c.minimize(t, kind)})
	}
	return append(all, c.log(t.Dir))
}

func (c Commands) log(dir string) Command { return Command{"ledger", "toolfault log " + c.path(dir)} }

func (c Commands) again(t experiment.TrialRef) string {
	if c.result.OfReproducer() {
		line := "toolfault repro " + c.path(c.settings.Config)
		if agent := c.settings.Launch.Command; agent != nil {
			line += " --"
			for _, argument := range agent {
				line += " " + word(argument)
			}
		}
		return line
	}
	line := c.failed(resultDirOf(t.Dir))
	// A name that can't be printed as it is would match no case.
	if title := t.Case.Title(); term.Clean(title) == title {
		line += " --case " + word(title)
	}
	return fmt.Sprintf("%s --seed %d --trials 1", line, t.Seed)
}

func (c Commands) failed(dir string) string {
	return fmt.Sprintf("toolfault %s --failed %s", word(string(c.result.Kind)), c.path(dir))
}

// minimize names the file after the trial, since it refuses to write over another.
func (c Commands) minimize(t experiment.TrialRef, kind finding.Kind) string {
	line, file := "toolfault minimize "+c.path(t.Dir), "repro"
	if kind != "" {
		line, file = line+" --finding "+word(string(kind)), string(kind)
	}
	return line + " -o " + word(file+"-"+TrialNumber(t.Dir)+".yaml")
}

// Resume returns the command that finishes an interrupted result, or "" if there is none.
func (c Commands) Resume() string {
	r := c.result
	// An outage in explore's clean run leaves no plan to finish.
	planned := r.Outage == nil
	for _, each := range r.Cases {
		planned = planned || !each.IsBaseline()
	}
	if !r.Interrupted || !planned || r.Dir == "" || r.OfReproducer() {
		return ""
	}
	return fmt.Sprintf("toolfault %s --resume %s", word(string(r.Kind)), c.path(r.Dir))
}

// Report returns the command that writes the page of the result in dir.
func (c Commands) Report(dir, file string) string {
	return "toolfault report " + c.path(dir) + " -o " + file
}

// TrialNumber shortens a trial's directory to the number of its case, as in "012", or "012-3" for the case's third trial.
func TrialNumber(dir string) string {
	name := filepath.Base(dir)
	number, _, _ := strings.Cut(name, "-")
	if at := strings.LastIndex(name, "-"); at >= 0 && name[at:] != "-1" {
		number += name[at:]
	}
	return number
}
