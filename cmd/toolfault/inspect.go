package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/terminal"
	"github.com/toolfault/toolfault/internal/wire"
	"github.com/toolfault/toolfault/shim"
)

func newInspectCommand() *cobra.Command {
	var (
		upstream upstreamFlags
		asJSON   bool
		showLog  bool
		timeout  time.Duration
	)
	cmd := &cobra.Command{
		Use:   "inspect [flags] (-- COMMAND [ARG...] | --url URL | --server NAME)",
		Short: "List a server's tools, resources and prompts, and say which tools write",
		Long: `List a server's tools, resources and prompts, and say which tools write. No tool is called.

A tool is a write unless the config, else its readOnlyHint, else a plainly reading name says
otherwise. To correct one, set servers.NAME.tools.TOOL.write in toolfault.yaml.`,
		Example: `  toolfault inspect -- npx -y @modelcontextprotocol/server-memory
  toolfault inspect --url http://127.0.0.1:3001/mcp --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout <= 0 {
				return fmt.Errorf("--timeout is %v; give a time above zero, such as 60s", timeout)
			}
			_, server, err := upstream.resolve(cmd, args)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeoutCause(cmd.Context(), timeout,
				fmt.Errorf("no answer within %v; check that it is an MCP server, or raise --timeout", timeout))
			defer cancel()
			// An older server may log pages of complaints about server/discover.
			var held heldLog
			log := io.Writer(&held)
			if showLog {
				log = cmd.ErrOrStderr()
			}
			offer, err := discover.Inspect(ctx, func(ctx context.Context) (discover.Conn, error) {
				return shim.Dial(ctx, server, log)
			})
			if err != nil {
				cmd.PrintErr(held.String())
				return noVerdict(fmt.Errorf("inspect %s: %s", server.Name, terminal.Clean(err.Error())))
			}
			for _, warning := range offer.Warnings {
				cmd.PrintErrln("toolfault: warning:", terminal.Clean(warning))
			}
			found := newInspection(offer, server.Tools)
			if asJSON {
				return found.writeJSON(cmd.OutOrStdout())
			}
			return found.writeTables(cmd.OutOrStdout(), server.Name)
		},
	}
	upstream.bind(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the server's own objects as JSON")
	cmd.Flags().BoolVar(&showLog, "server-log", false, "show the server's stderr as it comes, not only after a failure")
	cmd.Flags().DurationVar(&timeout, "timeout", time.Minute, "how long the server may take to start and list")
	return cmd
}

// A heldLog keeps the end of what is written to it.
type heldLog struct {
	mu   sync.Mutex
	tail []byte
}

func (h *heldLog) Write(b []byte) (int, error) {
	const kept = 8 << 10
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tail = append(h.tail, b...)
	h.tail = h.tail[max(0, len(h.tail)-kept):]
	return len(b), nil
}

func (h *heldLog) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.tail) == 0 {
		return ""
	}
	return strings.TrimSuffix(string(h.tail), "\n") + "\n"
}

// An inspection is a server's offer, and what toolfault makes of each tool.
type inspection struct {
	*discover.Offer
	// Access is "read" or "write", by tool name.
	Access  map[string]string `json:"access"`
	catalog *discover.Catalog
}

func newInspection(offer *discover.Offer, overrides map[string]discover.Override) inspection {
	found := inspection{offer, map[string]string{}, discover.NewCatalog(overrides)}
	for _, listing := range offer.Tools {
		found.catalog.Learn(fmt.Appendf(nil, `{"tools":[%s]}`, listing))
		name := listedText(listing, "name")
		if tool, listed := found.catalog.Tool(name); listed && tool.Write {
			found.Access[name] = "write"
		} else if listed {
			found.Access[name] = "read"
		}
	}
	return found
}

func (in inspection) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(in)
}

func (in inspection) writeTables(out io.Writer, ledgerName string) error {
	title := strings.TrimSpace(cmp.Or(listedText(in.ServerInfo, "name"), ledgerName) + " " + listedText(in.ServerInfo, "version"))
	if _, err := fmt.Fprintf(out, "%s, MCP revision %s\ntools: %d, resources: %d, resource templates: %d, prompts: %d\n",
		terminal.Detect(out).Paint(terminal.Bold, title), terminal.Clean(in.ProtocolVersion),
		len(in.Tools), len(in.Resources), len(in.ResourceTemplates), len(in.Prompts)); err != nil {
		return err
	}
	for _, section := range []struct {
		listings []json.RawMessage
		titles   []string
		cells    func(listing []byte) []terminal.Cell
	}{
		{in.Tools, []string{"TOOL", "ACCESS", "WHY"}, in.toolCells},
		{in.Resources, []string{"RESOURCE", "NAME"}, listedCells("uri", "name")},
		{in.ResourceTemplates, []string{"RESOURCE TEMPLATE", "NAME"}, listedCells("uriTemplate", "name")},
		{in.Prompts, []string{"PROMPT"}, listedCells("name")},
	} {
		if len(section.listings) == 0 {
			continue
		}
		var columns []terminal.Column
		for _, title := range section.titles {
			columns = append(columns, terminal.Column{Title: title})
		}
		table := terminal.NewTable(out, append(columns, terminal.Column{Title: "DESCRIPTION", Max: 70})...)
		for _, listing := range section.listings {
			description := terminal.Cell{Text: strings.TrimSpace(listedText(listing, "description")), Style: terminal.Dim}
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

func (in inspection) toolCells(listing []byte) []terminal.Cell {
	name := listedText(listing, "name")
	access := terminal.Cell{Text: in.Access[name]}
	if access.Text == "write" {
		access.Style = terminal.Yellow
	}
	return []terminal.Cell{{Text: name}, access, {Text: string(in.catalog.Basis(name))}}
}

func listedCells(keys ...string) func([]byte) []terminal.Cell {
	return func(listing []byte) (cells []terminal.Cell) {
		for _, key := range keys {
			cells = append(cells, terminal.Cell{Text: listedText(listing, key)})
		}
		return cells
	}
}

func listedText(listing []byte, key string) string { return wire.Text(wire.Field(listing, key)) }
