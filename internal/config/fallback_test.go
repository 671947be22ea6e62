package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/fallback"
)

func TestFallback(t *testing.T) {
	c, err := parse("toolfault.yaml", []byte(`
servers:
  backup: {url: "https://backup.example/mcp"}
  travel:
    command: travel
    fallback:
      server: backup
      tools: {get_weather: {name: forecast, arguments: {location: city}}, book: reserve}
      on_tool_error: yes
      writes: Always
      timeout: 500 ms
`))
	if err != nil {
		t.Fatal(err)
	}
	want := fallback.Rules{
		Tools:       map[string]fallback.Mapping{"get_weather": {Name: "forecast", Arguments: map[string]string{"location": "city"}}, "book": {Name: "reserve"}},
		OnToolError: true, AlwaysWrites: true, Timeout: 500 * time.Millisecond,
	}
	if got := c.Servers[1].Fallback; got.Server != "backup" || !reflect.DeepEqual(got.Rules, want) || !slices.Equal(c.Offered(), []string{"travel"}) {
		t.Errorf("got %+v, and %q offered", got, c.Offered())
	}
}

func TestFallbackMistakes(t *testing.T) {
	for block, want := range map[string]string{
		"bakup":                           `toolfault.yaml:3: unknown server "bakup" (did you mean "backup"?)`,
		"travel":                          "its own fallback",
		"{writes: always}":                "needs a server",
		"{server: backup, timeout: soon}": "such as 30s",
	} {
		_, err := parse("toolfault.yaml", []byte("servers:\n  backup: {command: b}\n  travel: {command: a, fallback: "+block+"}\n"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", block, err, want)
		}
	}
}
