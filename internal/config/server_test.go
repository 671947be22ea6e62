package config

import (
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func lookupEnv(name string) (string, bool) {
	value, set := map[string]string{"A": "a b", "EMPTY": "", "NESTED": "${A}", "HOME": "/home", "HOST": "https://example.test"}[name]
	return value, set
}

func TestCommands(t *testing.T) {
	for entry, want := range map[string][]string{
		`command: node ${A} x`:                              {"node", "a b", "x"},
		`{command: npx -y, args: [pkg, 1.10, 007, yes, ~]}`: {"npx", "-y", "pkg", "1.10", "007", "yes", "~"},
		`{command: /my tools/node, args: a "b c"}`:          {"/my tools/node", "a", "b c"},
		`command: ["{trial_dir}/s", ./x]`:                   {"{trial_dir}/s", "./x"},
		`command: ~/s`:                                      {filepath.Join("/home", "s")},
		`command: [s, "${EMPTY}", "${EMPTY:-d}", "${NO:-${A}}", "${NO:-{trial_dir}/x}", "${NESTED}", "$A$$", "$${A}"]`: {
			"s", "", "d", "a b", "{trial_dir}/x", "${A}", "$A$$", "${A}",
		},
	} {
		s, err := mustParse(t, "servers:\n s:\n  "+entry).Server("s", lookupEnv)
		if err != nil || !slices.Equal(s.Command, want) {
			t.Errorf("%s: got %q, %v; want %q", entry, s.Command, err, want)
		}
	}
}

func TestOnlyTheServerInUseIsExpanded(t *testing.T) {
	const text = `servers:
  local: {command: bin/server, cwd: data, env: {K: "${A}", N: 1.0}}
  remote:
    url: ${HOST}/mcp
    headers: {x-team: "${A}"}
    auth: {type: bearer, token: "${A}"}
  unset:
    url: ${NO_URL}
    headers:
      X-Key: ${NO_KEY}
  invalid:
    url: ${A}
`
	c := mustParse(t, text)
	local, err := c.Server("local", lookupEnv)
	want := Server{Name: "local", Command: []string{filepath.Join(c.Dir, "bin", "server")}, Dir: filepath.Join(c.Dir, "data"), Env: []string{"K=a b", "N=1.0"}}
	if err != nil || !reflect.DeepEqual(local, want) {
		t.Errorf("got %+v, %v", local, err)
	}
	remote, err := c.Server("remote", lookupEnv)
	if err != nil || remote.URL != "https://example.test/mcp" || remote.Auth.Token != "a b" || remote.Dir != c.Dir ||
		!reflect.DeepEqual(remote.Header, http.Header{"X-Team": {"a b"}}) {
		t.Errorf("got %+v, %v", remote, err)
	}
	_, err = c.Server("unset", lookupEnv)
	expectProblems(t, err, "8: variable NO_URL is not set", "10: variable NO_KEY is not set")
	_, err = c.Server("invalid", lookupEnv)
	expectProblems(t, err, "12: url must be")
	if _, err = c.Server("locl", lookupEnv); err == nil || !strings.Contains(err.Error(), `did you mean "local"`) {
		t.Errorf("got %v", err)
	}
	if !reflect.DeepEqual(c, mustParse(t, text)) {
		t.Error("expanding a server changed the config")
	}
}
