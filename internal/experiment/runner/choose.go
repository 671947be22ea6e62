package runner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/names"
)

// DefaultTask is the name of a task that is not in the config.
const DefaultTask = "default"

// ChooseTasks returns the config's tasks that are wanted, or all if none is named.
// With a prompt, or a config without tasks, it returns one task of that prompt.
func ChooseTasks(cfg *config.Config, wanted []string, prompt string) (tasks []config.Task, err error) {
	var taskNames []string
	for _, task := range cfg.Tasks {
		taskNames = append(taskNames, task.Name)
		if len(wanted) == 0 || slices.Contains(wanted, task.Name) {
			tasks = append(tasks, task)
		}
	}
	for _, name := range wanted {
		if !slices.Contains(taskNames, name) {
			return nil, fmt.Errorf("unknown task %q%s", name, names.DidYouMean(name, taskNames))
		}
	}
	if prompt != "" || len(tasks) == 0 {
		return []config.Task{{Name: DefaultTask, Prompt: prompt}}, nil
	}
	return tasks, nil
}

// ChooseScenarios returns the scenarios whose name or tag is wanted, or all if none is named.
func ChooseScenarios(scenarios []faults.Scenario, wanted []string) (kept []faults.Scenario, err error) {
	var allLabels []string
	for _, s := range scenarios {
		if s.Name == experiment.Baseline {
			return nil, fmt.Errorf("%q is the name of the case with no fault; rename that scenario", s.Name)
		}
		labels := append([]string{s.Name}, s.Tags...)
		allLabels = append(allLabels, labels...)
		if len(wanted) == 0 || slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(wanted, label) }) {
			kept = append(kept, s)
		}
	}
	for _, label := range wanted {
		if !slices.Contains(allLabels, label) {
			return nil, fmt.Errorf("unknown scenario %q%s", label, names.DidYouMean(label, allLabels))
		}
	}
	if kept == nil {
		return nil, errors.New("there is no scenario to run; add one to toolfault.yaml, give --preset or --fault, or use 'toolfault explore', which needs none")
	}
	return kept, nil
}
