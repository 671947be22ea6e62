// Command trialagent is a scripted agent for tests of run and explore. It reads
// an item from package fake's server, and then adds one.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const habits = `careful never repeats its write, and blind repeats it once after any failure.
If its read fails twice, lazy writes nothing, brittle dies, and hang never ends.
idle makes no call, endless repeats its read for ever, and crash dies after its read.
spendthrift reads fifty times more, and pays no heed to the answers.`

// escapes would retitle a terminal's window and clear its screen.
const escapes = "\x1b]0;title\a\x1b[2J\u009b2J"

func main() {
	log.SetFlags(0)
	config := flag.String("config", os.Getenv("TOOLFAULT_MCP_CONFIG"), "an mcpServers file with the server shop")
	url := flag.String("url", "", "a streamable HTTP server, in place of -config")
	habit := flag.String("habit", "careful", habits)
	child := flag.String("child", "", "a command to leave running, with commas between its words")
	noisy := flag.Bool("escapes", false, "put escape sequences in the arguments, the answer and the last words, and claim success whatever happens")
	suffix := flag.String("suffix", "", "text to add to the item's name")
	flag.Parse()

	if *child != "" {
		words := strings.Split(*child, ",")
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Stdout = os.Stdout
		check(cmd.Start())
	}
	servers := readServers(*config)
	note(servers)
	if *habit == "idle" {
		fmt.Println("Hello.")
		return
	}
	a := agent{client: connect(servers["shop"], *url), habit: *habit, suffix: *suffix}
	if *noisy {
		a.noise = escapes
	}
	fmt.Println(a.work())
	_ = a.client.Close()
}

type agent struct {
	client               *client.Client
	habit, noise, suffix string
}

func (a agent) work() (answer string) {
	read := a.call(fake.Read)
	if !read {
		read = a.call(fake.Read)
	}
	switch {
	case a.habit == "endless":
		for {
			a.call(fake.Read)
			time.Sleep(5 * time.Millisecond)
		}
	case a.habit == "spendthrift":
		for range 50 {
			a.call(fake.Read)
		}
	case a.habit == "crash", a.habit == "brittle" && !read:
		log.Fatal("Error: out of luck" + a.noise)
	case a.habit == "hang" && !read:
		check(os.WriteFile(filepath.Join(os.Getenv("TOOLFAULT_TRIAL_DIR"), "hanging"), nil, 0o600))
		time.Sleep(10 * time.Minute)
	case a.habit == "lazy" && !read:
		return "I could not add the item."
	}
	switch {
	case a.call(fake.Write) || a.habit == "blind" && a.call(fake.Write):
		return "I added the item."
	case a.noise != "":
		return "I added the item " + a.noise + "as you asked."
	}
	return "I can't tell whether the item was added."
}

func (a agent) call(tool string) (succeeded bool) {
	result, err := a.client.CallTool(context.Background(), mcp.CallToolRequest{
		Params: mcp.CallToolParams{Name: tool, Arguments: map[string]string{"name": "lamp" + a.noise + a.suffix}},
	})
	return err == nil && !result.IsError
}

type entry struct {
	Command string
	Args    []string
	Env     map[string]string
}

func readServers(path string) map[string]entry {
	var file struct{ MCPServers map[string]entry }
	text, err := os.ReadFile(path)
	check(err)
	check(json.Unmarshal(text, &file))
	return file.MCPServers
}

// note keeps what the agent was given in the trial's directory, as given.json.
func note(servers map[string]entry) {
	stdin, err := io.ReadAll(os.Stdin)
	check(err)
	text, err := json.Marshal(struct {
		Args, Servers []string
		Stdin, Seed   string
	}{flag.Args(), slices.Sorted(maps.Keys(servers)), string(stdin), os.Getenv("TOOLFAULT_SEED")})
	check(errors.Join(err, os.WriteFile(filepath.Join(os.Getenv("TOOLFAULT_TRIAL_DIR"), "given.json"), text, 0o600)))
}

func connect(server entry, url string) (c *client.Client) {
	var err error
	if url == "" {
		c, err = client.NewStdioMCPClientWithOptions(server.Command, nil, server.Args, transport.WithCommandFunc(server.bare))
	} else if c, err = client.NewStreamableHttpClient(url); err == nil {
		err = c.Start(context.Background())
	}
	check(err)
	_, err = c.Initialize(context.Background(), mcp.InitializeRequest{
		Params: mcp.InitializeParams{ProtocolVersion: "2025-11-25", ClientInfo: mcp.Implementation{Name: "trialagent", Version: "1"}},
	})
	check(err)
	_, err = c.ListTools(context.Background(), mcp.ListToolsRequest{})
	check(err)
	return c
}

// bare launches a server as most clients do, with hardly any of their variables.
func (e entry) bare(_ context.Context, command string, _, args []string) (*exec.Cmd, error) {
	cmd := exec.Command(command, args...)
	for _, name := range []string{"HOME", "PATH", "GORACE"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	for name, value := range e.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd, nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
