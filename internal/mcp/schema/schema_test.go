package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/rawjson"
)

func fittingSchemas() []string {
	return []string{
		`true`, `{"type":"object"}`, `{"type":"object","minProperties":3,"additionalProperties":{"type":"integer"}}`,
		`{"type":"string","minLength":40}`, `{"type":"string","maxLength":1}`, `{"type":"string","format":"uuid"}`,
		`{"type":"string","pattern":"^ord_[a-f0-9]{8}(-\\d+)?$"}`, `{"type":"string","pattern":"^[\\u00e0-\\u00ff]+$","maxLength":3}`,
		`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":0.1}`, `{"type":"integer","minimum":1000,"multipleOf":7}`, `{"type":"integer","maximum":-5}`,
		`{"type":"array","minItems":4,"uniqueItems":true,"items":{"type":"string"}}`, `{"prefixItems":[{"const":1},{"type":"null"}],"items":false}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"type":"boolean"}],"minItems":1}`,
		`{"allOf":[{"required":["a"]},{"properties":{"a":{"enum":[3]}}}]}`, `{"oneOf":[{"type":"integer"},{"type":"number"},{"type":"string"}]}`,
		`{"required":["k"],"if":{"properties":{"k":{"const":"x"}}},"then":{"required":["y"]},"else":{"required":["z"]}}`,
		`{"type":"object","required":["kids","next"],"properties":{"kids":{"type":"array","items":{"$ref":"#"}},"next":{"anyOf":[{"$ref":"#"},{"type":"null"}]}}}`,
	}
}

func TestGeneratedValuesFitAndRepeat(t *testing.T) {
	for _, raw := range fittingSchemas() {
		s, err := Compile([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		for seed := range uint64(3) {
			value, ok := s.Generate(Hints{Rand: rand.New(rand.NewPCG(seed, 0))})
			again, _ := s.Generate(Hints{Rand: rand.New(rand.NewPCG(seed, 0))})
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
		if value, ok := s.Generate(Hints{Rand: rand.New(rand.NewPCG(1, 0))}); ok {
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

// FuzzSchema checks that what is made up fits and repeats, and that each required path is in the value.
func FuzzSchema(f *testing.F) {
	for _, raw := range fittingSchemas() {
		f.Add([]byte(raw), []byte(`{"a":3,"kids":[{"k":"x"}],"next":null}`))
	}
	f.Fuzz(func(t *testing.T, raw, value []byte) {
		s, err := Compile(raw)
		if err != nil {
			return
		}
		if !rawjson.Valid(value) {
			if value = nil; s.Check([]byte("{")) == nil {
				t.Fatal("what is no JSON fits")
			}
		}
		hints := func() Hints { return Hints{Rand: rand.New(rand.NewPCG(1, 0)), Echo: value} }
		made, ok := s.Generate(hints())
		if again, _ := s.Generate(hints()); ok && (s.Check(made) != nil || !json.Valid(made)) || !bytes.Equal(made, again) {
			t.Fatalf("made %s, then %s", made, again)
		}
		if wrapped, ok := s.Wrap(string(value)); ok && s.Check(wrapped) != nil {
			t.Fatalf("wrapped %s", wrapped)
		}
		for _, path := range s.Required(made) {
			if !strings.Contains("."+path+".", "..") && !rawjson.Get(made, path).Exists() { // gjson can't name an empty key
				t.Fatalf("%s has no %s", made, path)
			}
		}
		s.Check(value)
	})
}

func TestASchemaThatDoublesItsStepsEnds(t *testing.T) {
	var definitions []string
	for i := range 60 {
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	s, err := Compile([]byte(`{"$ref":"#/$defs/d0","$defs":{"d60":{"type":"integer"},` + strings.Join(definitions, ",") + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	if value, ok := s.Generate(Hints{Rand: rand.New(rand.NewPCG(1, 0))}); ok || s.Check([]byte("1")) == nil {
		t.Errorf("a check was finished, and gave %s", value)
	}
	if _, err := Compile([]byte(`{"title":"` + strings.Repeat("a", MaxBytes) + `"}`)); err == nil {
		t.Error("a huge schema was compiled")
	}
}
