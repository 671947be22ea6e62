package edit

import (
	"strings"
	"testing"
)

func TestAppendObject(t *testing.T) {
	const (
		flush = "- id: a\n  check: |-\n    x\n      # y\n"
		block = "  - id: a\n    check: |-\n      x\n        # y\n"
		flow  = `{id: "a", check: "x\n  # y"}`
	)
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for _, c := range [][2]string{
		{"", "rules:\n" + block},
		{"# only this", "# only this\nrules:\n" + block},
		{"---\n", "---\nrules:\n" + block},
		{"a:\n  b: 1\n  # c: 2\n", "a:\n  b: 1\n  # c: 2\nrules:\n" + block},
		{"a: 1\n...\n", "rules:\n" + block + "a: 1\n...\n"},
		{"a: |\n  text", "rules:\n" + block + "a: |\n  text"},
		{"rules: # none\nb: 1\n", "rules: # none\n" + block + "b: 1\n"},
		{"rules: ~\n", "rules:\n" + block},
		{"rules:\n- id: z # z\n  # of z\n\n# of b\nb: 1\n", "rules:\n- id: z # z\n  # of z\n" + flush + "\n# of b\nb: 1\n"},
		{"rules:\n  - id: |\n      z", "rules:\n" + block + "  - id: |\n      z"},
		{"\ufeff" + crlf("rules:\n  - id: z\n"), "\ufeff" + crlf("rules:\n  - id: z\n"+block)},
		{crlf("a: 1\n"), crlf("a: 1\nrules:\n" + block)},
		{"rules: [] # none\n", "rules: [" + flow + "] # none\n"},
		{"rules: [{id: z}]\n", "rules: [{id: z}, " + flow + "]\n"},
		{"{a: 1}\n", "{a: 1, rules: [" + flow + "]}\n"},
		{"{rules: null}\n", "{rules: [" + flow + "]}\n"},
		{"rules: {id: z}\n", "refused"},
		{"a: &a []\nrules: *a\n", "refused"},
		{"- a\n", "refused"},
	} {
		d, err := Parse("a.yaml", []byte(c[0]))
		if err != nil {
			t.Fatal(err)
		}
		err = d.AppendObject("rules", "id", "a", "check", "x\n  # y")
		want, refused := c[1], c[1] == "refused"
		if refused {
			want = c[0]
		}
		if got := string(d.Bytes()); got != want || (err != nil) != refused {
			t.Errorf("%q: %v\n got %q\nwant %q", c[0], err, got, want)
		}
	}
}

func TestAppendObjectKeepsAnyText(t *testing.T) {
	for _, text := range []string{"", "true", "12", "a: b", "a #b", "[a]", "'a'", " a", "a\n", " a\nb", "a\n\nb", "a\r\nb", "a\u2028b", "*a", "\x00"} {
		d, _ := Parse("a.yaml", nil)
		if err := d.AppendObject("rules", "text", text); err != nil || d.Root().Get("rules").Items[0].Get("text").Text != text {
			t.Errorf("%q: %v in %q", text, err, d.Bytes())
		}
	}
}
