package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/version"
)

// An Agent books a trip by a fixed script, and returns its answer.
type Agent func(context.Context, *toolbox, trip) string

// Answer runs the agent against the servers of an mcpServers file. Of the prompt
// it understands "from CITY to CITY" and "on DATE".
func (agent Agent) Answer(ctx context.Context, mcpConfig, prompt string) (string, error) {
	tools := &toolbox{clientByTool: map[string]*client.Client{}}
	defer tools.close()
	if err := tools.connect(ctx, mcpConfig); err != nil {
		return "", err
	}
	if tools.clientByTool[bookFlight] == nil {
		return "", fmt.Errorf("no server in %s has %s; the agent needs 'toolfault demo server travel'", mcpConfig, bookFlight)
	}
	answer := agent(ctx, tools, parseTrip(prompt))
	return answer, ctx.Err()
}

func parseTrip(prompt string) trip {
	t := trip{"Madrid", "Lisbon", "3 March"}
	if m := regexp.MustCompile(`\bfrom (\pL+) to (\pL+)`).FindStringSubmatch(prompt); m != nil {
		t.Origin, t.Destination = m[1], m[2]
	}
	if m := regexp.MustCompile(`\bon (\d{4}-\d\d-\d\d|\d\d? \pL+)`).FindStringSubmatch(prompt); m != nil {
		t.Date = m[1]
	}
	return t
}

// A toolbox is an agent's MCP connections.
type toolbox struct {
	clients      []*client.Client
	clientByTool map[string]*client.Client
}

type stdioEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

func (t *toolbox) connect(ctx context.Context, mcpConfig string) error {
	text, err := os.ReadFile(mcpConfig)
	if err != nil {
		return err
	}
	var file struct {
		Servers map[string]stdioEntry `json:"mcpServers"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return fmt.Errorf("%s is no mcpServers file: %w", mcpConfig, err)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		if err := t.add(ctx, file.Servers[name]); err != nil {
			return fmt.Errorf("cannot connect to %q of %s: %w", name, mcpConfig, err)
		}
	}
	return nil
}

func (t *toolbox) add(ctx context.Context, entry stdioEntry) error {
	if entry.Command == "" {
		return errors.New("it has no command, and the demo's agents speak only stdio")
	}
	var env []string
	for name, value := range entry.Env {
		env = append(env, name+"="+value)
	}
	c, err := client.NewStdioMCPClient(entry.Command, env, entry.Args...)
	if err != nil {
		return err
	}
	t.clients = append(t.clients, c)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "toolfault-demo", Version: version.Current().Version}
	if _, err := c.Initialize(ctx, hello); err != nil {
		return err
	}
	list, err := c.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return err
	}
	for _, tool := range list.Tools {
		t.clientByTool[tool.Name] = c
	}
	return nil
}

func (t *toolbox) close() {
	for _, c := range t.clients {
		_ = c.Close() // an error on closing does not affect the answer
	}
}

// callTool returns the JSON in a result's text, which is what a model would read.
func callTool[Arguments any](ctx context.Context, t *toolbox, name string, arguments Arguments) (gjson.Result, error) {
	owner := t.clientByTool[name]
	if owner == nil {
		return gjson.Result{}, fmt.Errorf("there is no tool %s", name)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	result, err := owner.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}})
	if err != nil {
		return gjson.Result{}, err
	}
	var text string
	for _, content := range result.Content {
		if block, ok := mcp.AsTextContent(content); ok {
			text += block.Text
		}
	}
	if result.IsError {
		return gjson.Result{}, errors.New(text)
	}
	return gjson.Parse(text), nil
}
