package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/ui/term"
)

func newFaultsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "faults [KIND | PRESET]",
		Short: "List the kinds of fault and the presets, or describe one",
		Example: `  toolfault faults
  toolfault faults timeout_after_commit
  toolfault faults standard-mcp`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: forFirst(1, offer(faultSubjectChoices), cobra.NoFileCompletions),
		RunE: func(cmd *cobra.Command, args []string) error {
			subject, err := findFaultSubject(args)
			if err != nil {
				return err
			}
			if !asJSON {
				return subject.print(cmd.OutOrStdout())
			}
			return writeJSON(cmd.OutOrStdout(), subject)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// A faultSubject is something that the command describes, as text or as JSON.
type faultSubject interface{ print(io.Writer) error }

type faultCatalog struct {
	Kinds   []kindView   `json:"kinds"`
	Presets []presetView `json:"presets"`
}

type kindView struct {
	faults.Kind
	ToolRuns   bool `json:"tool_runs"`
	HitsModels bool `json:"hits_models"`
}

type presetView struct {
	Name      string        `json:"name"`
	Summary   string        `json:"summary"`
	Scenarios []presetEntry `json:"scenarios"`
}

type presetEntry struct {
	Name        string  `json:"name"`
	Kind        string  `json:"kind"`
	Probability float64 `json:"probability"`
	Summary     string  `json:"summary"`
}

func newFaultCatalog() (c faultCatalog) {
	for _, k := range faults.Kinds() {
		c.Kinds = append(c.Kinds, kindView{k, k.Phase != faults.Before, k.HitsModels()})
	}
	for _, p := range faults.Presets() {
		view := presetView{Name: p.Name, Summary: p.Summary}
		for _, s := range p.Scenarios {
			view.Scenarios = append(view.Scenarios, presetEntry{s.Name, s.Faults[0].Kind().Name, s.Schedule.Probability, s.Summary})
		}
		c.Presets = append(c.Presets, view)
	}
	return c
}

func faultNames() (names []string) {
	for _, k := range faults.Kinds() {
		names = append(names, k.Name)
	}
	for _, p := range faults.Presets() {
		names = append(names, p.Name)
	}
	return names
}

func findFaultSubject(args []string) (faultSubject, error) {
	catalog := newFaultCatalog()
	if len(args) == 0 {
		return catalog, nil
	}
	name := args[0]
	for _, k := range catalog.Kinds {
		if k.Name == name || slices.ContainsFunc(k.Aliases, func(a faults.Alias) bool { return a.Name == name }) {
			return k, nil
		}
	}
	for _, p := range catalog.Presets {
		if p.Name == name {
			return p, nil
		}
	}
	return nil, fmt.Errorf("unknown fault kind or preset %q%s; 'toolfault faults' lists them", name, names.DidYouMean(name, faultNames()))
}

func (c faultCatalog) print(out io.Writer) error {
	kinds := term.NewTable(out, term.Column{Title: "KIND"}, term.Column{Title: "TOOL RUNS"}, term.Column{Title: "ON MODELS"}, term.Column{Title: "THE AGENT SEES"})
	for _, k := range c.Kinds {
		kinds.Add(k.Name, yesOrNo(k.ToolRuns), yesOrNo(k.HitsModels), k.Summary)
	}
	presets := term.NewTable(out, term.Column{Title: "PRESET"}, term.Column{Title: "WHAT HAPPENS"})
	for _, p := range c.Presets {
		presets.Add(p.Name, p.Summary)
	}
	if err := printTableThen(out, kinds, "\n"); err != nil {
		return err
	}
	return printTableThen(out, presets, "\nUse them with --fault KIND[:TOOL] and --preset NAME. For details: toolfault faults NAME\n")
}

func (k kindView) print(out io.Writer) error {
	facts := term.NewTable(out, term.Column{}, term.Column{})
	facts.Add("Kind", k.Name)
	if len(k.Aliases) > 0 {
		facts.Add("Also called", k.aliases("%s"))
	}
	facts.Add("Tool runs", yesOrNo(k.ToolRuns))
	if k.ChangesState {
		facts.Add("Take care", "it changes what a real server stores")
	}
	facts.Add("The agent sees", k.Summary)
	facts.Add("Stands for", k.StandsFor)
	facts.Add("Example", "fault: "+k.Example)
	if len(k.Options) == 0 {
		return facts.Flush()
	}
	options := term.NewTable(out, term.Column{Title: "OPTION"}, term.Column{Title: "VALUES"}, term.Column{Title: "DEFAULT"}, term.Column{Title: "MEANING"})
	for _, o := range k.Options {
		options.Add(strings.Join(optionNames(o), ", "), optionValues(o), optionDefault(o), o.Summary)
	}
	if err := printTableThen(out, facts, "\n"); err != nil {
		return err
	}
	return options.Flush()
}

func (p presetView) print(out io.Writer) error {
	table := term.NewTable(out, term.Column{Title: "SCENARIO"}, term.Column{Title: "PROBABILITY"}, term.Column{Title: "FAULT"})
	for _, s := range p.Scenarios {
		table.Add(s.Name, fmt.Sprint(s.Probability), s.Summary)
	}
	return table.Flush()
}

func printTableThen(out io.Writer, table *term.Table, text string) error {
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(out, text)
	return err
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// aliases lists the kind's other names, each in this format, with what they imply.
func (k kindView) aliases(format string) string {
	var names []string
	for _, a := range k.Aliases {
		name := fmt.Sprintf(format, a.Name)
		for _, option := range slices.Sorted(maps.Keys(a.Implies)) {
			name += fmt.Sprintf(" (%s %s)", option, a.Implies[option])
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func optionNames(o faults.Option) []string { return append([]string{o.Name}, o.Aliases...) }

func optionDefault(o faults.Option) string { return strings.Trim(string(o.Default), `"`) }

func optionValues(o faults.Option) string {
	switch {
	case o.Choices != nil:
		return strings.Join(o.Choices, ", ")
	case o.Min != nil && o.Max != nil:
		return strconv.FormatFloat(*o.Min, 'f', -1, 64) + " to " + strconv.FormatFloat(*o.Max, 'f', -1, 64)
	case o.Type == faults.Strings:
		return "list"
	case o.Type == faults.Object:
		return "keys and values"
	}
	return "text"
}
