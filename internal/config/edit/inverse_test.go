package edit

import (
	"bytes"
	"encoding/binary"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/toolfault/toolfault/internal/fileio"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

func samples(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("../../../testdata/layouts/layouts.*")
	clients, _ := filepath.Glob("../../../testdata/agent-configs/*.*")
	files := map[string][]byte{}
	for _, path := range append(paths, clients...) {
		if !slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml"}, filepath.Ext(path)) {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = data
	}
	return files
}

func savedForms(data []byte) map[string][]byte {
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string][]byte{
		"plain":    []byte(text),
		"CRLF":     []byte(crlf),
		"mixed":    []byte(strings.Replace(text, "\n", "\r\n", 9)),
		"unended":  []byte(strings.TrimSpace(crlf)),
		"BOM":      []byte("\ufeff" + text),
		"UTF-16LE": fileio.Encoding{Marks: "\ufeff", Order: binary.LittleEndian}.Encode(crlf),
		"UTF-16BE": fileio.Encoding{Order: binary.BigEndian}.Encode(text),
	}
}

// A pair is an edit and its inverse.
type pair struct {
	name     string
	path     []string
	do, undo func(*Document) error
}

// pairs lists every edit that applies to n and what is under it.
func pairs(d *Document, n *Node, path []string, text string) []pair {
	literal := Quote(text)
	var all []pair
	add := func(name string, do, undo func(*Document) error) { all = append(all, pair{name, path, do, undo}) }
	if len(path) > 0 && !n.multiline {
		add("SetValue",
			func(d *Document) error { return d.SetValue(path, literal) },
			func(d *Document) error { return d.SetValue(path, n.Literal) })
		key, renamed := d.KeyLiteral(path), append(slices.Clone(path[:len(path)-1]), "new key")
		add("RenameKey",
			func(d *Document) error { return d.RenameKey(path, `"new key"`) },
			func(d *Document) error { return d.RenameKey(renamed, key) })
	}
	if n.Kind == Array && n.body != nil {
		add("Prepend",
			func(d *Document) error { return d.Prepend(path, literal, `"--"`, literal) },
			func(d *Document) error { return d.DropFirst(path, 3) })
	}
	if n.Kind != Object || n.alias {
		return all
	}
	for _, after := range append([]string{""}, n.Keys...) {
		if n.body == nil && !slices.ContainsFunc(n.Items, func(item *Node) bool { return !item.multiline }) {
			break
		}
		add("InsertAfter "+after,
			func(d *Document) error { return d.InsertAfter(path, after, "added", d.Map("k", d.List(literal))) },
			func(d *Document) error { return d.Remove(append(slices.Clone(path), "added")) })
	}
	for i, key := range n.Keys {
		all = append(all, pairs(d, n.Items[i], append(slices.Clone(path), key), text)...)
	}
	return all
}

// roundTrip returns the edit's refusal, if any, and fails the test for anything else.
func (p pair) roundTrip(t rapid.TB, name string, data []byte) error {
	d, err := Parse(name, data)
	if err != nil {
		t.Fatal(err)
	}
	refusal, edited := p.do(d), d.text
	if refusal == nil {
		if d, err = Parse(name, d.Bytes()); err == nil {
			err = p.undo(d)
		}
	}
	if err != nil || !bytes.Equal(d.Bytes(), data) {
		t.Fatalf("%s at %q: %v\nbefore %q\nedited %q\nundone %q", p.name, p.path, err, data, edited, d.Bytes())
	}
	return refusal
}

func TestEveryEditIsUndoneExactly(t *testing.T) {
	for name, sample := range samples(t) {
		for form, data := range savedForms(sample) {
			t.Run(name+"/"+form, func(t *testing.T) {
				d := parse(t, name, string(data))
				for _, p := range pairs(d, d.Root(), nil, "a, b: #c") {
					if err := p.roundTrip(t, name, data); err != nil {
						t.Errorf("%s: %v", p.name, err)
					}
				}
			})
		}
	}
}

func TestEditsUnwindInReverse(t *testing.T) {
	files := samples(t)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(files))).Draw(t, "file")
		forms := savedForms(files[name])
		data := forms[rapid.SampledFrom(slices.Sorted(maps.Keys(forms))).Draw(t, "form")]
		d := parse(t, name, string(data))
		var done []pair
		for range 6 {
			all := pairs(d, d.Root(), nil, rapid.String().Draw(t, "text"))
			p := all[rapid.IntRange(0, len(all)-1).Draw(t, "edit")]
			if err := p.do(d); err == nil {
				done = append(done, p)
			} else if !strings.Contains(err.Error(), "there already") {
				t.Fatal(err)
			}
		}
		for _, p := range slices.Backward(done) {
			if err := p.undo(d); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(d.Bytes(), data) {
			t.Fatalf("got %q", d.Bytes())
		}
	})
}

func TestQuoteKeepsAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		for _, format := range []Format{JSON, TOML, YAML} {
			literal := Quote(text)
			if n, ok := format.readValue(literal); !ok || n.Kind != String || n.Text != text {
				t.Fatalf("%s reads %s as %+v", format, literal, n)
			}
		}
	})
}

func FuzzEditThenInverse(f *testing.F) {
	for name, data := range samples(f) {
		f.Add(filepath.Ext(name), data, uint(7))
	}
	f.Add(".yaml", []byte("a: &x {b: [1]}\nc:\n  <<: *x\n  d: *x\n"), uint(3))
	f.Add(".json", []byte(`{"a":[ ],"b":{}}`), uint(3))
	f.Add(".toml", []byte("a=[]\n[b]\nc.d={}"), uint(3))
	f.Fuzz(func(t *testing.T, extension string, data []byte, choice uint) {
		name := "file" + extension
		d, err := Parse(name, data)
		if err != nil {
			return
		}
		if !bytes.Equal(d.Bytes(), data) {
			t.Fatalf("reading alone gives %q", d.Bytes())
		}
		if all := pairs(d, d.Root(), nil, "x"); len(all) > 0 {
			_ = all[choice%uint(len(all))].roundTrip(t, "file."+string(d.Format()), data)
		}
	})
}
