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

func (c Commands) path(path string) string {
	if relative, err := filepath.Rel(c.project, path); err == nil && c.project != "" && filepath.IsLocal(relative) {
		path = relative
	}
	if strings.HasPrefix(path, "-") {
		path = "." + string(filepath.Separator) + path
	}
	return term.ShellWord(path)
}

// Of returns the commands for one of a case's trials. A failure that no fault caused has nothing to minimize.
func (c Commands) Of(owner experiment.Case, t experiment.Trial) (all []Command) {
	if t.Fails {
		all = append(all, c.again(owner.Ref(t)))
	}
	if t.Fails && t.Exercised && !owner.IsBaseline() {
		all = append(all, c.minimize(t.Dir, ""))
	}
	return append(all, c.log(t.Dir))
}

// OfCause returns the commands for a failing cause's first trial.
func (c Commands) OfCause(cause experiment.Cause) []Command {
	t := cause.Example()
	return []Command{c.again(t), c.minimize(t.Dir, cause.Kind), c.log(t.Dir)}
}

func (c Commands) log(dir string) Command { return Command{"ledger", "toolfault log " + c.path(dir)} }

func (c Commands) again(t experiment.TrialRef) Command {
	if c.result.OfReproducer() {
		return Command{"run again", c.repro()}
	}
	return Command{"run again", fmt.Sprintf("%s --case %s --seed %d --trials 1", c.failed(resultDirOf(t.Dir)), term.ShellWord(t.Case.Title()), t.Seed)}
}

// repro repeats the flags that changed the agent or its tools, since that command reads no earlier result.
func (c Commands) repro() string {
	line, launch := "toolfault repro "+c.path(c.settings.Config), c.settings.Launch
	if c.settings.Replay != "" {
		line += " --replay " + c.path(c.settings.Replay)
	}
	if launch.Guards != nil {
		line += " --guard " + term.ShellWord(strings.Join(launch.Guards, ","))
	}
	if launch.Prompt != "" {
		line += " --prompt " + term.ShellWord(launch.Prompt)
	}
	if launch.Command != nil {
		line += " --"
	}
	for _, argument := range launch.Command {
		line += " " + term.ShellWord(argument)
	}
	return line
}

func (c Commands) failed(dir string) string {
	return fmt.Sprintf("toolfault %s --failed %s", term.ShellWord(string(c.result.Kind)), c.path(dir))
}

// minimize takes the kind of finding to keep, or "" for the weightiest. It names the file after the
// trial, since the command refuses to write over another.
func (c Commands) minimize(dir string, kind finding.Kind) Command {
	line, file := "toolfault minimize "+c.path(dir), "repro"
	if kind != "" {
		line, file = line+" --finding "+term.ShellWord(string(kind)), string(kind)
	}
	return Command{"minimize", line + " -o " + term.ShellWord(file+"-"+TrialNumber(dir)+".yaml")}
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
	return fmt.Sprintf("toolfault %s --resume %s", term.ShellWord(string(r.Kind)), c.path(r.Dir))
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
