package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/internal/score/propose"
	"github.com/toolfault/toolfault/internal/ui/term"
)

type invariantsCommand struct {
	config              string
	timeout             time.Duration
	asJSON, all, checks bool
}

func newInvariantsCommand() *cobra.Command {
	v := &invariantsCommand{timeout: time.Minute}
	cmd := &cobra.Command{
		Use:   "invariants suggest | accept ID... | reject ID...",
		Short: "Propose rules from your tools and clean runs, and accept or reject each",
		Example: `  toolfault invariants suggest
  toolfault invariants accept once-refund-3fa2c1`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args:              onlySubcommands,
		RunE:              showHelp,
	}
	cmd.PersistentFlags().StringVar(&v.config, "config", "", "config `FILE` (default ./toolfault.yaml)")
	suggest := &cobra.Command{
		Use:   "suggest [RUN | FILE]...",
		Short: "List candidate invariants, with the evidence for each",
		Long: `List candidate invariants, best first, with the evidence for each. None is checked until you accept it.

They come from the tools' schemas and from clean runs: those in which no fault fired, and the baseline
trials of a result. RUN is a run, a result or a file of call records; by default the recent ones.
A server of the config is asked for its tools if no such run lists them. No tool is called.

FILE is an OpenAPI file, SQL DDL, or a file of invariants such as ARC's.`,
		Example: `  toolfault run && toolfault invariants suggest
  toolfault invariants suggest calls.jsonl --checks
  toolfault invariants suggest openapi.yaml schema.sql`,
		ValidArgsFunction: completeRuns,
		RunE:              v.suggest,
	}
	flags := suggest.Flags()
	flags.BoolVar(&v.asJSON, "json", false, "print all candidates as JSON")
	flags.BoolVar(&v.all, "all", false, fmt.Sprintf("list all candidates, not just the best %d", listedCandidates))
	flags.BoolVar(&v.checks, "checks", false, "show each candidate's check")
	flags.DurationVar(&v.timeout, "timeout", v.timeout, "how long a server may take to start and list")
	cmd.AddCommand(suggest, &cobra.Command{
		Use:               "accept ID...",
		Short:             "Add suggested invariants to the config, and leave the rest of the file as it is",
		Example:           "  toolfault invariants accept once-refund-3fa2c1 cap-refund-9b04de",
		ValidArgsFunction: offer(candidateChoices),
		RunE:              func(cmd *cobra.Command, ids []string) error { return v.decide(cmd, ids, true) },
	}, &cobra.Command{
		Use:               "reject ID...",
		Short:             "Note in the config that these invariants are not to be suggested again",
		Example:           "  toolfault invariants reject after-refund-51c7e0",
		ValidArgsFunction: offer(candidateChoices),
		RunE:              func(cmd *cobra.Command, ids []string) error { return v.decide(cmd, ids, false) },
	})
	return cmd
}

// load also returns the config's path, which may be that of a file yet to be written.
func (v *invariantsCommand) load() (cfg *config.Config, path string, err error) {
	if cfg, err = config.Load(v.config); err != nil {
		return nil, "", err
	}
	return cfg, cmp.Or(cfg.File(), defaultConfig), nil
}

func (v *invariantsCommand) suggest(cmd *cobra.Command, args []string) error {
	if err := (&sourceFlags{timeout: v.timeout}).checkFlags(nil); err != nil {
		return err
	}
	cfg, path, err := v.load()
	if err != nil {
		return err
	}
	found, err := v.findCandidates(cmd, cfg, args)
	if err != nil {
		return err
	}
	if err := propose.SaveShown(path, found.Candidates); err != nil {
		printWarning(cmd, "can't keep this list, so accept and reject will draw it anew from the recent runs: "+err.Error())
	}
	if v.asJSON {
		return writeJSON(cmd.OutOrStdout(), found)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), v.describe(found))
	return err
}

// decide writes all of the ids or none.
func (v *invariantsCommand) decide(cmd *cobra.Command, ids []string, accept bool) error {
	if len(ids) == 0 {
		return fmt.Errorf("%s takes the ids that 'toolfault invariants suggest' lists", cmd.Name())
	}
	cfg, path, err := v.load()
	if err != nil {
		return err
	}
	offered := propose.Shown(path)
	var chosen []propose.Candidate
	var output strings.Builder
	for n, id := range ids {
		if slices.Contains(ids[:n], id) {
			continue
		}
		if i := slices.IndexFunc(cfg.Invariants, func(i invariant.Invariant) bool { return i.ID == id }); i >= 0 {
			existing := cfg.Invariants[i]
			if existing.Active() != accept {
				return fmt.Errorf("%s%s is there as %s; to %s it, delete that entry and run 'toolfault invariants suggest' again", existing.Place, id, cmp.Or(existing.Status, "accepted"), cmd.Name())
			}
			fmt.Fprintf(&output, "%s%s is already %s\n", existing.Place, term.Clean(id), cmp.Or(existing.Status, "accepted"))
			continue
		}
		if offered == nil {
			found, err := v.findCandidates(cmd, cfg, nil)
			if err != nil {
				return err
			}
			offered = found.Candidates
		}
		c, err := propose.FindCandidate(offered, id)
		if err != nil {
			return err
		}
		chosen = append(chosen, c)
		fmt.Fprintf(&output, "%sed %s: %s\n", cmd.Name(), c.ID, term.Clean(c.Statement))
	}
	switch {
	case chosen == nil:
	case accept:
		err = propose.Accept(path, chosen)
		fmt.Fprintf(&output, "Written to the invariants of %s, and checked from now on.\n", path)
	default:
		err = propose.Reject(path, chosen)
		fmt.Fprintf(&output, "Noted in the invariants of %s, with status: rejected. To undo it, delete the entry.\n", path)
	}
	if err == nil {
		_, err = io.WriteString(cmd.OutOrStdout(), output.String())
	}
	return err
}

func (v *invariantsCommand) findCandidates(cmd *cobra.Command, cfg *config.Config, operands []string) (propose.Suggestions, error) {
	found, err := propose.Sources{
		Config: cfg, Operands: operands,
		ListTools: func(servers []string) ([]evidence.Tool, bool) { return v.listTools(cmd, cfg, servers) },
		Warn:      func(warning string) { printWarning(cmd, warning) },
	}.Suggest()
	if errors.Is(err, propose.ErrNoAnswer) {
		err = noVerdict(err)
	}
	return found, err
}

func (v *invariantsCommand) listTools(cmd *cobra.Command, cfg *config.Config, servers []string) (tools []evidence.Tool, anyAnswered bool) {
	checker := (&sourceFlags{timeout: v.timeout}).checker(cmd)
	targets := checker.Configured(cfg, servers...)
	checker.Reach(cmd.Context(), targets)
	answered, _ := printUnanswered(cmd, "no schemas from", targets)
	for _, t := range answered {
		for _, tool := range t.Inspection().ListedTools() {
			tools = append(tools, evidence.Tool{Tool: tool, Server: t.Entry.Name})
		}
	}
	return tools, len(answered) > 0
}
