package schema

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedValuesFitAndRepeat(t *testing.T) {
	for _, raw := range []string{
		`true`, `{"type":"object"}`, `{"type":"object","minProperties":3,"additionalProperties":{"type":"integer"}}`,
		`{"type":"string","minLength":40}`, `{"type":"string","maxLength":1}`, `{"type":"string","format":"uuid"}`,
		`{"type":"string","pattern":"^ord_[a-f0-9]{8}(-\\d+)?$"}`, `{"type":"string","pattern":"^[\\u00e0-\\u00ff]+$","maxLength":3}`,
		`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":0.1}`, `{"type":"integer","minimum":1000,"multipleOf":7}`, `{"type":"integer","maximum":-5}`,
		`{"type":"array","minItems":4,"uniqueItems":true,"items":{"type":"string"}}`, `{"prefixItems":[{"const":1},{"type":"null"}],"items":false}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"type":"boolean"}],"minItems":1}`,
		`{"allOf":[{"required":["a"]},{"properties":{"a":{"enum":[3]}}}]}`, `{"oneOf":[{"type":"integer"},{"type":"number"},{"type":"string"}]}`,
		`{"required":["k"],"if":{"properties":{"k":{"const":"x"}}},"then":{"required":["y"]},"else":{"required":["z"]}}`,
		`{"type":"object","required":["kids","next"],"properties":{"kids":{"type":"array","items":{"$ref":"#"}},"next":{"anyOf":[{"$ref":"#"},{"type":"null"}]}}}`,
	} {
		s, err := Compile([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		for seed := range uint64(3) {
			value, ok := s.Generate(Hints{Dice: rand.New(rand.NewPCG(seed, 0))})
			again, _ := s.Generate(Hints{Dice: rand.New(rand.NewPCG(seed, 0))})
			if !ok || s.Check(value) != nil || !bytes.Equal(value, again) {
				t.Errorf("%s gave %s, then %s", raw, value, again)
			}
		}
	}
}

func TestGenerateGivesUp(t *testing.T) {
	for _, raw := range []string{`false`, `{"type":"object","required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"}}}`} {
		s, err := Compile([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		if value, ok := s.Generate(Hints{Dice: rand.New(rand.NewPCG(1, 0))}); ok {
			t.Errorf("%s gave %s", raw, value)
		}
	}
}

func TestNothingIsLoaded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(path, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Compile([]byte(`{"$ref":"file://` + filepath.ToSlash(path) + `"}`)); err == nil {
		t.Error("the file was read")
	}
}
