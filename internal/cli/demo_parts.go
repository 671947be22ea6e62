package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/demo"
	"github.com/toolfault/toolfault/internal/names"
)

func newDemoServerCommand() *cobra.Command {
	var db string
	cmd := &cobra.Command{
		Use:   "server travel|weather",
		Short: "Be one of the demo's MCP servers, on stdio",
		Long: `Be one of the demo's MCP servers, on stdio. Their data is made up.

travel has search_flights, get_weather, book_flight and list_bookings. weather, the second provider, has forecast.
A server waits for an MCP client on its stdin, so the example is a command for an agent's MCP config.`,
		Example:   "  toolfault wrap --preset mcp-lost-writes -- toolfault demo server travel --db bookings.json",
		ValidArgs: []string{"travel", "weather"},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) != 1 {
				return errors.New("name one server: travel or weather")
			}
			switch args[0] {
			case "travel":
				err = demo.ServeTravel(cmd.Context(), cmp.Or(db, os.Getenv("TRAVEL_DB")), cmd.InOrStdin(), cmd.OutOrStdout())
			case "weather":
				err = demo.ServeWeather(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			default:
				return fmt.Errorf("unknown server %q%s", args[0], names.DidYouMean(args[0], cmd.ValidArgs))
			}
			if err != nil && !errors.Is(err, context.Canceled) {
				return noVerdict(err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&db, "db", "", "keep travel's bookings in `FILE` (default $TRAVEL_DB, or only in memory)")
	return cmd
}

func newDemoAgentCommand() *cobra.Command {
	var mcpConfig string
	cmd := &cobra.Command{
		Use:   "agent naive|careful --mcp-config FILE [PROMPT]",
		Short: "Be one of the demo's scripted agents, and print its answer",
		Long: `Be one of the demo's scripted agents: book the cheapest flight, and report the weather.

They are real MCP clients with no model. Of the prompt they understand "from CITY to CITY" and "on DATE".`,
		Example: `  toolfault init -o travel.yaml --name travel -- toolfault demo server travel
  toolfault explore --config travel.yaml -- toolfault demo agent naive --mcp-config {mcp_config} {prompt}`,
		ValidArgs: []string{"naive", "careful"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the agent: naive or careful")
			}
			agent := map[string]demo.Agent{"naive": demo.Naive, "careful": demo.Careful}[args[0]]
			if agent == nil {
				return fmt.Errorf("unknown agent %q%s", args[0], names.DidYouMean(args[0], cmd.ValidArgs))
			}
			mcpConfig = cmp.Or(mcpConfig, os.Getenv("TOOLFAULT_MCP_CONFIG"))
			if mcpConfig == "" {
				return errors.New("which servers? Give an mcpServers file with --mcp-config")
			}
			answer, err := agent.Answer(cmd.Context(), mcpConfig, strings.Join(args[1:], " "))
			if err != nil {
				return noVerdict(err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), answer)
			return err
		},
	}
	cmd.Flags().StringVar(&mcpConfig, "mcp-config", "", "mcpServers `FILE` (default $TOOLFAULT_MCP_CONFIG)")
	return cmd
}
