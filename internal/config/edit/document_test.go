package edit

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func parse(t rapid.TB, name, text string) *Document {
	t.Helper()
	d, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func at(path string) []string { return strings.Fields(path) }

func TestValuesAreRead(t *testing.T) {
	files := samples(t)
	files["merge.yaml"] = []byte("a: &a {x: 1, z: 2}\nb:\n  <<: *a\n  z: own\nc: *a\n")
	for _, c := range []struct {
		file, path, text, literal string
		line                      int
	}{
		{"layouts.jsonc", "commaFirst b", "9007199254740993", "9007199254740993", 14},
		{"layouts.toml", "dotted two.2", `C:\`, `'C:\'`, 7},
		{"layouts.toml", "servers main env MODE", "ro", `"ro"`, 25},
		{"layouts.toml", "servers inline env A", "1", `"1"`, 10},
		{"layouts.yaml", "servers main long", "one two", "one\n      two", 18},
		{"layouts.yaml", "servers flow e", "", "[x, y,]", 23},
		{"merge.yaml", "b x", "1", "1", 1},
		{"merge.yaml", "b z", "own", "own", 4},
		{"merge.yaml", "c z", "2", "2", 1},
	} {
		// With no extension, the content has to give the format.
		n := parse(t, "config", string(files[c.file])).Root()
		for _, key := range at(c.path) {
			n = n.Get(key)
		}
		if n == nil || n.Text != c.text || n.Literal != c.literal || n.Line != c.line {
			t.Errorf("%s, %s: got %+v", c.file, c.path, n)
		}
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	deep := strings.Repeat("[", 100_000)
	bomb := "- &a [1, 1]\n" + strings.Repeat("- &b [*a, *a]\n- &a [*b, *b]\n", 20)
	for _, c := range []struct{ want, text string }{
		{"a.json:3: not valid JSON", "{\n\"a\": 1\n\"b\": 2}"},
		{"a.json:2: byte 0xE9", "{\n\"caf\xe9\": 1}"},
		{"a.toml:2: not valid TOML", "a = 1\nb = \n"},
		{"a.toml:3: not valid TOML", "a = 1\n\na = 2\n"},
		{"a.yaml:2: not valid YAML", "a: 1\n\tb: 2\n"},
		{"a.yaml:5: not valid YAML", "a: 1\nb:\n  c: 1\n  d: 2\n  - e\nf: 1\n"},
		{"a.yaml:2: not valid YAML", "a: 1\nb: *typo\nc: 1\n"},
		{"a.yaml:2: not valid YAML: a second", "a: 1\n---\nb: 2\n"},
		{"a.yaml:1: not valid YAML: *a", "a: &a [*a]"},
		{"a.json:1: values are nested", deep},
		{"a.toml:1: values are nested", "a = " + deep},
		{"a.toml:1: values are nested", strings.Repeat("a.", 100_000) + "a = 1"},
		{"a.yaml:1: values are nested", deep},
		{"a.yaml:16: the file holds more than 250000 values", bomb},
		{"a.json:1: the file holds more than 250000 values", "[" + strings.Repeat("1,", 250_001)},
		{"a.toml:20001: the file holds more than 20000 values", strings.Repeat("a = 1\n", 20_001)},
		{"a.yaml:1: the file is larger than 1 MiB", strings.Repeat("#", 1<<20+1)},
	} {
		name, _, _ := strings.Cut(c.want, ":")
		if _, err := Parse(name, []byte(c.text)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestEditsFollowTheStyle(t *testing.T) {
	prepend := func(d *Document) error { return d.Prepend(at("a"), `"x"`, `"y"`) }
	drop := func(d *Document) error { return d.DropFirst(at("a"), 2) }
	insert := func(d *Document) error { return d.InsertAfter(at("a"), "b", "c", "2") }
	remove := func(d *Document) error { return d.Remove(at("a c")) }
	for _, c := range []struct {
		format, before, after string
		edit                  func(*Document) error
	}{
		{"json", `{"a": [ ]}`, `{"a": [ "x", "y" ]}`, prepend},
		{"json", "{\"a\": [\r\n\t// one\r\n\t1\r\n]}", "{\"a\": [\r\n\t\"x\",\r\n\t\"y\",\r\n\t// one\r\n\t1\r\n]}", prepend},
		{"yaml", "a:\n- 1", "a:\n- \"x\"\n- \"y\"\n- 1", prepend},
		{"json", "{\"a\": {\n  \"b\": 1 // one\n}}", "{\"a\": {\n  \"b\": 1, // one\n  \"c\": 2\n}}", insert},
		{"toml", "a.b = 1 # one\n", "a.b = 1 # one\na.c = 2\n", insert},
		{"yaml", "a: {b: 1}", "a: {b: 1, c: 2}", insert},
		// Files that were reformatted or annotated since the edit.
		{"json", "{\"a\": [\n  \"x\", // mine\n  \"y\",\n  1\n]}", "{\"a\": [\n  // mine\n  1\n]}", drop},
		{"json", "{\"a\": [\n  \"x\", \"y\", 1\n]}", "{\"a\": [\n  1\n]}", drop},
		{"yaml", "a: # mine\n- x\n- y\nb: 1\n", "a: [] # mine\nb: 1\n", drop},
		{"yaml", "a:\n  b: 1\n  # above\n  c: # key\n  - 2 # mine\n", "a:\n  b: 1\n  # above\n  # mine\n", remove},
		{"json", `{"a": {"b": 1, /* p */ "c": 2 /* q */}}`, `{"a": {"b": 1 /* p */ /* q */}}`, remove},
		{"toml", "[a]\nb = 1\n[a.c]\nd = 2\n[e]\n", "[a]\nb = 1\n[e]\n", remove},
	} {
		d := parse(t, "f."+c.format, c.before)
		if err := c.edit(d); err != nil || string(d.Bytes()) != c.after {
			t.Errorf("%q became %q, want %q: %v", c.before, d.Bytes(), c.after, err)
		}
	}
}

func TestUnsafeEditsAreRefused(t *testing.T) {
	set := func(d *Document) error { return d.SetValue(at("a b"), `"x"`) }
	for _, c := range []struct {
		format, text string
		edit         func(*Document) error
	}{
		{"yaml", "a: &shared {b: 1}\nc: *shared\n", set},
		{"yaml", "a: {b: &shared 1}\nc: *shared\n", set},
		{"yaml", "c: &shared {b: 1}\na: *shared\n", set},
		{"yaml", "c: &shared {b: 1}\na: {<<: *shared}\n", set},
		{"yaml", "a:\n  b: |\n    text\n", set},
		{"json", `{"a": {"b": 1}, "a": {"b": 2}}`, set},
		{"json", `{"a": 1}`, set},
		{"yaml", "a: [1]", func(d *Document) error { return d.Prepend(at("a"), "x,y") }},
		{"json", `{"a": 1}`, func(d *Document) error { return d.SetValue(at("a"), `1, "b": 2`) }},
		{"toml", "a = [1]", func(d *Document) error { return d.DropFirst(at("a"), 2) }},
		{"toml", "a = 1\nb = 2", func(d *Document) error { return d.RenameKey(at("a"), "b") }},
	} {
		d := parse(t, "f."+c.format, c.text)
		if err := c.edit(d); err == nil || string(d.Bytes()) != c.text {
			t.Errorf("%q became %q: %v", c.text, d.Bytes(), err)
		}
	}
}
