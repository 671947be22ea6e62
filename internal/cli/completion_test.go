package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/propose"
	"github.com/toolfault/toolfault/internal/store"
)

// complete asks as a shell does. A line that ends in a space asks for a new word.
func complete(t *testing.T, line string) (words []string, directive string) {
	t.Helper()
	var out, trouble strings.Builder
	root := newRoot()
	root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(line, " ")...))
	root.SetOut(&out)
	root.SetErr(&trouble)
	if code := execute(t.Context(), root); code != 0 {
		t.Fatalf("%q: exit %d: %s", line, code, &trouble)
	}
	words = strings.Split(strings.TrimSpace(out.String()), "\n")
	return words[:len(words)-1], words[len(words)-1]
}

func TestCompletion(t *testing.T) {
	inScratchProject(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	save(t, "toolfault.yaml", `
servers:
  travel: {command: [travel], tools: {book_flight: {write: true}}}
  backup: {url: "${UNSET_URL}"}
scenarios:
  - {name: lost, tags: [writes], match: {tool_name: pay}, fault: {kind: timeout}}
tasks: [{name: trip, prompt: Book it}, {name: "tr\eap", prompt: Book it}]
`)
	save(t, "other.yaml", "servers: {shop: {command: [shop]}}")
	save(t, "broken.yaml", "servers: [")
	save(t, ".mcp.json", `{"mcpServers": {"github": {"command": "gh"}}}`)
	run := filepath.Base(recordRun(t, "book"))
	dir, hold, err := store.NewResultDir(".")
	if err != nil {
		t.Fatal(err)
	}
	defer hold.Close()
	save(t, filepath.Join(dir, experiment.ResultFile), `{"v":1,"kind":"run","plan":"1","cases":[]}`)
	result := filepath.Base(dir)
	if err := propose.SaveShown("toolfault.yaml", []propose.Candidate{{ID: "once"}, {ID: "positive"}}); err != nil {
		t.Fatal(err)
	}

	const files, noFiles, folders = cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveNoFileComp, cobra.ShellCompDirectiveFilterDirs
	const inOrder = noFiles | cobra.ShellCompDirectiveKeepOrder
	for _, c := range []struct {
		line, want string
		directive  cobra.ShellCompDirective
	}{
		{"pr", "prune", noFiles},
		{"completion ", "bash fish powershell zsh", noFiles},
		{"faults mcp-lost", "mcp-lost-writes", noFiles},
		{"wrap --preset mcp-lost", "mcp-lost-writes", noFiles},
		{"register --preset=mcp-lost", "mcp-lost-writes", noFiles},
		{"serve --fault timeout_a", "timeout_after_commit", noFiles},
		{"run --fault timeout:", "timeout:book_flight timeout:llm_chat timeout:pay", noFiles},
		{"run --fault phantom_success:", "phantom_success:book_flight phantom_success:pay", noFiles},
		{"explore --kinds timeout,phan", "timeout,phantom_success", noFiles},
		{"explore --profile ", "full smoke", noFiles},
		{"inspect --client cur", "cursor", noFiles},
		{"minimize --finding dup", "duplicate_write", noFiles},
		{"wrap --server ", "travel backup", noFiles},
		{"serve --config other.yaml --server ", "shop", noFiles},
		{"serve --config broken.yaml --server ", "", noFiles},
		{"inspect --from .mcp.json --server ", "github", noFiles},
		{"unregister --server ", "github", noFiles},
		{"run --task t", "trip", noFiles},
		{"run --scenario ", "lost writes", noFiles},
		{"invariants accept once ", "positive", noFiles},
		{"log ", run, inOrder},
		{"log " + run + " ", "", noFiles},
		{"log ./", "", files},
		{"gate ", result, inOrder},
		{"history compare ", result, inOrder},
		{"report " + run + " ", result, inOrder},
		{"wrap --replay " + run, run, inOrder},
		{"history show --config ", "", files},
		{"report -o ", "", files},
		{"wrap -- ", "", files},
		{"wrap --run-dir ", "", folders},
		{"wrap --seed ", "", noFiles},
		{"prune ", "", noFiles},
	} {
		words, directive := complete(t, c.line)
		if want := fmt.Sprintf(":%d", c.directive); !slices.Equal(words, strings.Fields(c.want)) || directive != want {
			t.Errorf("%q offers %q %s; want %q %s", c.line, words, directive, c.want, want)
		}
	}
}

func TestCompletionScripts(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		expectRun(t, "completion "+shell, 0, "# "+shell+" completion", cobra.ShellCompRequestCmd+" ")
		expectRun(t, "completion --no-descriptions "+shell, 0, cobra.ShellCompNoDescRequestCmd+" ")
	}
	expectRun(t, "completion bsah", exitUsage, `did you mean "bash"`)
}
