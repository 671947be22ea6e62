package starter

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
)

func load(t *testing.T, dir string, file File) *config.Config {
	t.Helper()
	path := filepath.Join(dir, "toolfault.yaml")
	if err := os.WriteFile(path, file.Text, 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := config.Load(path)
	if err != nil || len(c.Scenarios) != file.Scenarios {
		t.Fatalf("%v in:\n%s", err, file.Text)
	}
	return c
}

func TestOddTextSurvives(t *testing.T) {
	dir := t.TempDir()
	load(t, dir, Write(nil, Options{}))
	for _, odd := range []string{
		"a\nseed: 1", "a # b", "null", "No", "1e3", "-", "*", "a, b}", `"'`, "“x”", "日本語", "a\u2028b\x1b[2Jc", "${HOME}", `C:\tools`, "<<", "100%s", "@a/b",
	} {
		server := config.Server{Name: odd, Command: []string{"run", odd}, Dir: dir}
		c := load(t, dir, Write([]Server{{server, []call.Tool{{Name: odd, Write: true}}}, {config.Server{Name: "b", URL: "http://b"}, nil}}, Options{Dir: dir}))
		got, err := c.Server(odd, os.LookupEnv)
		if m := c.Scenarios[0].Match; err != nil || m.ToolName != odd || m.Server != odd || !slices.Equal(got.Command, server.Command) || c.Seed != nil {
			t.Errorf("%q came back as %+v and %q: %v", odd, m, got.Command, err)
		}
	}
}

func TestSecretsBecomeVariables(t *testing.T) {
	dir := t.TempDir()
	servers := []Server{
		{Server: config.Server{
			Name: "a", Dir: dir, Env: []string{"DB=hush1", "LOG_LEVEL=warning", "OWN=hush-own", "STORE=/data/x.json", "TOKEN=hush2"},
			Command: []string{"run", "--api-key", "hush3", "--token=hush4", "postgres://u:hush5@h/db", "Authorization: Bearer hush6", "x-hush-own", "--port", "80"},
		}},
		{Server: config.Server{Name: "b", Dir: dir, Command: []string{"run"}, Env: []string{"TOKEN=hush7"}}},
		{Server: config.Server{
			Name: "c", Dir: dir, URL: "https://h/mcp?k=hush8",
			Header: http.Header{"Authorization": {"Bearer hush9"}, "X-Tenant": {"hush10"}, "Accept": {"text/plain"}},
		}},
	}
	file := Write(servers, Options{Dir: dir, Expanded: map[string]string{"MINE": "hush-own"}})
	if text := string(file.Text); strings.Contains(text, "hush") || !strings.Contains(text, "LOG_LEVEL: warning") || !strings.Contains(text, "set B_TOKEN") {
		t.Fatalf("got:\n%s", text)
	}
	env := map[string]string{
		"MINE": "hush-own", "DB": "hush1", "TOKEN": "hush2", "A_API_KEY": "hush3", "A_TOKEN": "hush4", "A_ARGUMENT": "postgres://u:hush5@h/db",
		"A_AUTHORIZATION": "Bearer hush6", "B_TOKEN": "hush7", "C_URL": "https://h/mcp?k=hush8", "C_TOKEN": "hush9", "C_X_TENANT": "hush10",
	}
	c := load(t, dir, file)
	for _, want := range servers {
		got, err := c.Server(want.Name, func(name string) (string, bool) { return env[name], env[name] != "" })
		if err != nil || !reflect.DeepEqual(got, want.Server) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want.Server)
		}
	}
}

func TestReadBack(t *testing.T) {
	var reads []call.Tool
	for _, name := range []string{"list_flights", "list_bookings", "get_issue", "list_issues", "readFile", "search_notes", "jira_get_entry"} {
		reads = append(reads, call.Tool{Name: name})
	}
	for write, want := range map[string]string{
		"book_flight": "list_bookings", "create_issue": "list_issues", "writeFile": "readFile", "jira_add_entries": "jira_get_entry",
		"cancel_flight": "", "add_note": "", "add_issue_comment": "", "日本": "",
	} {
		if got := readBack(write, readsBySubject(reads)); got != want {
			t.Errorf("%s: got %q, want %q", write, got, want)
		}
	}
}

func TestScenariosAreAHandful(t *testing.T) {
	tools := []call.Tool{{Name: "delete_all", Write: true}, {Name: "add_item", Write: true}, {Name: "get_item"}}
	var servers []Server
	for _, name := range []string{"a", "b", "c", "d"} {
		servers = append(servers, Server{config.Server{Name: name, URL: "http://h"}, tools})
	}
	c := load(t, t.TempDir(), Write(servers, Options{}))
	if m := c.Scenarios[3].Match; len(c.Scenarios) != maxScenarios || m.Server != "d" || m.ToolName != "add_item" || c.Servers[0].Tools["add_item"].ReadBack != "get_item" {
		t.Errorf("got %+v", c)
	}
}
