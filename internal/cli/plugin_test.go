package cli

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/config"
)

const checkoutRoot = "../.."

func TestPluginManifests(t *testing.T) {
	var market struct {
		Name    string
		Owner   struct{ Name string }
		Plugins []struct{ Name, Source, Description string }
	}
	readManifest(t, ".claude-plugin/marketplace.json", &market)
	if market.Owner.Name == "" || len(market.Plugins) != 1 || !strings.HasPrefix(market.Plugins[0].Source, "./") {
		t.Fatalf("want an owner and one plugin whose source starts with ./, got %+v", market)
	}
	entry := market.Plugins[0]
	var plugin struct {
		Name, Description, License string
		Author                     struct{ Name string }
	}
	readManifest(t, entry.Source+"/.claude-plugin/plugin.json", &plugin)
	if plugin.Name != entry.Name || plugin.Description != entry.Description {
		t.Errorf("the plugin is %+v, but the marketplace has %+v", plugin, entry)
	}

	manual := checkoutText(t, "docs/plugin.md")
	if install := "/plugin install " + plugin.Name + "@" + market.Name; !strings.Contains(manual, install) {
		t.Errorf("the manual lacks %q", install)
	}
	var commands []string
	all := manual
	for _, page := range markdownUnder(t, entry.Source+"/commands") {
		commands = append(commands, "/"+plugin.Name+":"+strings.TrimSuffix(filepath.Base(page), ".md"))
		text := checkoutText(t, page)
		all += text
		var front map[string]string
		header, _, closed := strings.Cut(text, "\n---\n")
		if err := yaml.Unmarshal([]byte(header), &front); err != nil || !closed || !strings.HasPrefix(text, "---\n") || front["description"] == "" {
			t.Errorf("%s has no front matter with a description: %v", page, err)
		}
	}
	if want := []string{"/toolfault:create-tests", "/toolfault:init", "/toolfault:run-tests"}; !slices.Equal(commands, want) {
		t.Errorf("the commands are %q, want %q", commands, want)
	}
	for _, named := range regexp.MustCompile(`/toolfault:[a-z-]+`).FindAllString(all, -1) {
		if !slices.Contains(commands, named) {
			t.Errorf("%s is named, but doesn't exist", named)
		}
	}
}

func TestPluginConfigsLoad(t *testing.T) {
	blocks := 0
	for _, page := range markdownUnder(t, "plugin") {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?) *```").FindAllStringSubmatch(checkoutText(t, page), -1) {
			blocks++
			path := filepath.Join(t.TempDir(), "toolfault.yaml")
			if err := os.WriteFile(path, []byte(block[1]), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := config.Load(path); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if blocks == 0 {
		t.Error("found no YAML block")
	}
}

func markdownUnder(t *testing.T, place string) (pages []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(checkoutRoot), strings.TrimPrefix(place, "./"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{"node_modules", ".toolfault", ".venv"}, entry.Name()) {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".md") {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func checkoutText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(checkoutRoot, path))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func readManifest[T any](t *testing.T, path string, manifest *T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(checkoutText(t, path)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(manifest); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}
