package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// registerTarget holds the flags that register and unregister share.
type registerTarget struct {
	client         string
	servers        []string
	dryRun, asJSON bool
}

func (r *registerTarget) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.client, "client", "", "use the config of the agent `NAME`: "+strings.Join(agents.Names(), ", "))
	flags.StringArrayVar(&r.servers, "server", nil, "only the server `NAME` (repeatable)")
	flags.BoolVar(&r.dryRun, "dry-run", false, "show the diff, and write nothing")
	flags.BoolVar(&r.asJSON, "json", false, "print JSON")
}

func (r *registerTarget) locate(args []string) (string, error) {
	return agents.Locate(strings.Join(args, ""), r.client, ".", os.LookupEnv)
}

type registerReport struct {
	Version int              `json:"v"`
	File    string           `json:"file"`
	Client  string           `json:"client"`
	Changed bool             `json:"changed"`
	DryRun  bool             `json:"dry_run"`
	Servers []agents.Outcome `json:"servers"`
	Backup  string           `json:"backup,omitempty"`
	Undo    string           `json:"undo,omitempty"`
	Diff    string           `json:"diff,omitempty"`
}

// apply writes a change, unless this is a dry run, and reports it.
func (r *registerTarget) apply(cmd *cobra.Command, change *agents.Change, undo string) (err error) {
	report := registerReport{
		Version: 1, File: change.Path, Client: change.Client, Servers: change.Outcomes,
		Changed: !bytes.Equal(change.Before, change.After), DryRun: r.dryRun,
	}
	if report.Changed && r.dryRun {
		report.Diff, err = change.Diff()
	} else if report.Changed {
		report.Backup, err = fileio.Replace(change.Path, change.Before, change.After)
		report.Undo = undo
	}
	if err != nil {
		return err
	}
	if r.asJSON {
		err = writeJSON(cmd.OutOrStdout(), report)
	} else {
		err = report.print(cmd.OutOrStdout(), change.Agent)
	}
	if i := slices.IndexFunc(change.Outcomes, func(o agents.Outcome) bool { return o.Status == agents.Stuck }); err == nil && i >= 0 {
		return fmt.Errorf("the server %q still runs the shim as it did: %s", change.Outcomes[i].Name, change.Outcomes[i].Detail)
	}
	return err
}

func (r registerReport) print(out io.Writer, agent string) error {
	var text strings.Builder
	switch {
	case !r.Changed:
		fmt.Fprintf(&text, "Nothing to change in %s\n", r.File)
	case r.DryRun:
		fmt.Fprintf(&text, "Would change %s\n", r.File)
	default:
		fmt.Fprintf(&text, "Changed %s\n", r.File)
	}
	table := term.NewTable(&text, term.Column{}, term.Column{}, term.Column{}, term.Column{})
	for _, o := range r.Servers {
		if o.Project != "" {
			o.Name += " (" + o.Project + ")"
		}
		table.Add("", string(o.Status), o.Name, o.Detail)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if r.Diff != "" {
		fmt.Fprintf(&text, "\n%s", r.Diff)
	}
	if r.Backup != "" {
		fmt.Fprintf(&text, "\nBackup: %s\nRestart %s for this to take effect.\n", r.Backup, agent)
	}
	if r.Undo != "" {
		fmt.Fprintf(&text, "To undo: %s\n", r.Undo)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (r *registerTarget) undoCommand(program, path string) string {
	if onPath, _ := exec.LookPath("toolfault"); onPath == program {
		program = "toolfault"
	}
	words := []string{program, "unregister", path}
	for _, name := range r.servers {
		words = append(words, "--server", name)
	}
	for i, word := range words {
		words[i] = term.ShellWord(word)
	}
	return strings.Join(words, " ")
}
