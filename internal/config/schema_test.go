package config

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/faults"
)

func TestShippedSchemaIsCurrent(t *testing.T) {
	shipped, err := os.ReadFile("../../toolfault.schema.json")
	if err != nil || !bytes.Equal(bytes.ReplaceAll(shipped, []byte("\r"), nil), Schema()) {
		t.Errorf("run 'go run ./cmd/toolfault validate --schema > toolfault.schema.json' (%v)", err)
	}
}

func TestEveryKeyHasHelpAndAType(t *testing.T) {
	var walk func(path string, s *schemaRecorder)
	walk = func(path string, s *schemaRecorder) {
		if s == nil {
			return
		}
		for key, value := range s.keys {
			if value.help == "" || value.accepted == nil && value.item == nil && value.keys == nil && value.anyKey == nil {
				t.Errorf("%s.%s needs help text, and a reader that tells the schema what it accepts", path, key)
			}
			walk(path+"."+key, value)
		}
		walk(path+"[]", s.item)
		walk(path+".*", s.anyKey)
	}
	var file schemaRecorder
	file.node().fields(new(Config).sections()...)
	walk("", &file)
}

func schemaChecker(t *testing.T) func(text string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatal("the schema is not JSON:", err)
	}
	compiled := compiler.MustCompile("schema.json")
	return func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		return compiled.Validate(value)
	}
}

func TestSchemaPassesTheManualsExamples(t *testing.T) {
	check := schemaChecker(t)
	examples := []string{"", cleanFile}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range strings.Split(strings.ReplaceAll(string(text), "\r", ""), "```yaml\n")[1:] {
			example, _, _ := strings.Cut(block, "```")
			examples = append(examples, example)
		}
	}
	if len(examples) < 10 {
		t.Errorf("found only %d examples", len(examples))
	}
	for _, k := range faults.Kinds() {
		examples = append(examples, "scenarios:\n- name: a\n  fault: "+k.Example)
	}
	for _, example := range examples {
		if err := check(example); err != nil {
			t.Errorf("%v in:\n%s", err, example)
		}
	}
}

func TestSchemaAndLoaderRefuseTypicalMistakes(t *testing.T) {
	check := schemaChecker(t)
	for _, mistake := range []string{
		"scenario: []", "version: 2", "seed: soon", "preset: nope", "servers: {a: {}}", "servers: {a: {command: x, url: 'http://h'}}",
		"servers: {a: {command: x, tools: {t: {write: maybe}}}}", "servers: {a: {url: 'http://h', auth: {type: magic}}}",
		"servers: {a: {command: x, fallback: {writes: always}}}",
		"scenarios: [{name: a}]", "scenarios: [{fault: hang}]", "scenarios: [{name: a, fault: timout}]",
		"scenarios: [{name: a, fault: [{kind: hang, status_code: 500}]}]", "scenarios: [{name: a, fault: {kind: http_error, status_code: 200}}]",
		"scenarios: [{name: a, fault: hang, match: {tool: x}}]", "scenarios: [{name: a, fault: hang, schedule: {probability: 30}}]",
		"scenarios: [{name: a, fault: hang, schedule: {probability: 130%}}]", "scenarios: [{name: a, fault: hang, schedule: {calls: [0]}}]",
	} {
		if _, err := parse("toolfault.yaml", []byte(mistake)); err == nil || check(mistake) == nil {
			t.Errorf("%s: the loader says %v, and the schema %v", mistake, err, check(mistake))
		}
	}
}
