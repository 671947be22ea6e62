package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/check"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/ui/term"
)

func newInspectCommand() *cobra.Command {
	var (
		source sourceFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "inspect [flags] (-- COMMAND [ARG...] | --url URL | --server NAME | --from FILE | --client NAME)",
		Short: "List a server's tools, resources and prompts, and say which tools write",
		Long: `List a server's tools, resources and prompts, and say which tools write. No tool is called.
Given an agent's MCP config, it lists each server in it, or the one that --server names.

A tool is a write unless the config, else its readOnlyHint, else a plainly reading name says
otherwise. One that takes SQL, a command, an action or an HTTP method is judged call by call.
To correct one, set write, read_when or write_when under servers.NAME.tools.TOOL in toolfault.yaml.

In an AgentBreak project it also writes the registry.`,
		Example: `  toolfault inspect -- npx -y @modelcontextprotocol/server-memory
  toolfault inspect --url http://127.0.0.1:3001/mcp --json
  toolfault inspect .mcp.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			command, err := source.takeFileArgument(cmd, args)
			if err != nil {
				return err
			}
			cfg, err := source.load(cmd, command)
			if err != nil {
				return err
			}
			printConfigWarnings(cmd, cfg)
			targets, err := source.targets(cmd, cfg, command)
			if err != nil {
				return err
			}
			targets = check.WithoutExcluded(targets)
			source.checker(cmd).Reach(cmd.Context(), targets)
			answered, failed := printUnanswered(cmd, "inspect", targets)
			switch out := cmd.OutOrStdout(); {
			case !asJSON:
				err = writeEachTable(out, answered, len(targets) > 1)
			case len(answered) > 0 || source.fromClient() || len(targets) > 1:
				err = writeJSON(out, check.Summarize(targets))
			}
			if err == nil && (failed > 0 || len(answered) == 0) {
				return exitError{code: exitNoVerdict}
			}
			// Another server than the project's own replaces its registry only on request.
			isProjectServer := !source.fromClient() && (!source.given(command) || source.server != "")
			if err != nil || cfg.AgentBreak == nil || !isProjectServer && source.agentBreak.Registry == "" {
				return err
			}
			return saveRegistry(cmd, cfg.AgentBreak.Registry, answered)
		},
	}
	source.bind(cmd)
	source.bindAgentBreak(cmd, config.AgentBreakFiles{Inspecting: true})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the server's own objects as JSON")
	return cmd
}

func saveRegistry(cmd *cobra.Command, path string, answered []check.Target) error {
	if answered[0].Entry.Mock != "" || answered[0].Entry.Replay != "" {
		return nil // only a real server has anything new to say
	}
	if err := agentbreak.WriteRegistry(path, check.Summarize(answered).Offer); err != nil {
		return noVerdict(err)
	}
	cmd.PrintErrln("toolfault: wrote", path)
	return nil
}

func writeEachTable(out io.Writer, targets []check.Target, headed bool) error {
	for i, t := range targets {
		if headed {
			heading := term.Detect(out).Paint(term.Bold, "== "+t.Entry.Name+" ==")
			if _, err := fmt.Fprintln(out, strings.Repeat("\n", min(i, 1))+heading); err != nil {
				return err
			}
		}
		if err := writeInspection(out, t.Inspection(), t.Entry.Name); err != nil {
			return err
		}
	}
	return nil
}

func writeInspection(out io.Writer, in check.Inspection, ledgerName string) error {
	title := strings.TrimSpace(cmp.Or(listedText(in.ServerInfo, "name"), ledgerName) + " " + listedText(in.ServerInfo, "version"))
	if _, err := fmt.Fprintf(out, "%s, MCP revision %s\ntools: %d, resources: %d, resource templates: %d, prompts: %d\n",
		term.Detect(out).Paint(term.Bold, title), term.Clean(in.ProtocolVersion),
		len(in.Tools), len(in.Resources), len(in.ResourceTemplates), len(in.Prompts)); err != nil {
		return err
	}
	for _, section := range []struct {
		listings []json.RawMessage
		titles   []string
		cells    func(listing []byte) []term.Cell
	}{
		{in.Tools, []string{"TOOL", "ACCESS", "WHY"}, func(listing []byte) []term.Cell { return toolCells(in, listing) }},
		{in.Resources, []string{"RESOURCE", "NAME"}, listedCells("uri", "name")},
		{in.ResourceTemplates, []string{"RESOURCE TEMPLATE", "NAME"}, listedCells("uriTemplate", "name")},
		{in.Prompts, []string{"PROMPT"}, listedCells("name")},
	} {
		if len(section.listings) == 0 {
			continue
		}
		var columns []term.Column
		for _, title := range section.titles {
			columns = append(columns, term.Column{Title: title})
		}
		table := term.NewTable(out, append(columns, term.Column{Title: "DESCRIPTION", Max: 70})...)
		for _, listing := range section.listings {
			description := term.Cell{Text: strings.TrimSpace(listedText(listing, "description")), Style: term.Dim}
			table.AddCells(append(section.cells(listing), description)...)
		}
		if _, err := fmt.Fprintln(out); err != nil {
			return err
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func toolCells(in check.Inspection, listing []byte) []term.Cell {
	name := listedText(listing, "name")
	if deciding := in.DependsOn[name]; deciding != nil {
		return []term.Cell{{Text: name}, {Text: "read or write", Style: term.Yellow}, {Text: "depends on " + strings.Join(deciding, ", ")}}
	}
	access := term.Cell{Text: in.Access[name]}
	if access.Text == "write" {
		access.Style = term.Yellow
	}
	return []term.Cell{{Text: name}, access, {Text: string(in.Catalog.Basis(name))}}
}

func listedCells(keys ...string) func([]byte) []term.Cell {
	return func(listing []byte) (cells []term.Cell) {
		for _, key := range keys {
			cells = append(cells, term.Cell{Text: listedText(listing, key)})
		}
		return cells
	}
}

func listedText(listing []byte, key string) string { return rawjson.Text(rawjson.Field(listing, key)) }
