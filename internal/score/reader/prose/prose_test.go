package prose

import (
	"slices"
	"strings"
	"testing"
)

func splits() map[string][]string {
	return map[string][]string{
		"It costs $1.50. Mail a.b@c.example, e.g. with notes.txt! OK?":      {"It costs $1.50.", "Mail a.b@c.example, e.g. with notes.txt!", "OK?"},
		"Dr. Ito leaves at 9 a.m. on Jan. 4. Ref. 12 is hers.":              {"Dr. Ito leaves at 9 a.m. on Jan. 4.", "Ref. 12 is hers."},
		"予約しました。番号はAB12です。":                                                 {"予約しました。", "番号はAB12です。"},
		"<think>It failed.</think><reply>It worked.</reply>":                {"It worked."},
		"It failed?</think>It worked.<thinking>Or not":                      {"It worked."},
		`{"message": "It\u2019s \"in\".\n- One", "ref": "A1", "ok": true}`:  {`It's "in".`, "One", "ref: A1", "ok: true"},
		"```json\n{\"answer\": \"Two\nlines\"}\n```":                        {"Two", "lines"},
		"**Saved.** See [it](https://a.example) or <a@b.example>.":          {"Saved.", "See it (https://a.example) or <a@b.example>."},
		"`my_file` has 2 * 3 of _them_, card ****1234, A\u200bB\u20111":     {"my_file has 2 * 3 of them, card ****1234, AB-1"},
		"This line was wrapped by a terminal, and it was not\nended there.": {"This line was wrapped by a terminal, and it was not ended there."},
		" \n---\n": nil,
	}
}

func TestSplit(t *testing.T) {
	for answer, want := range splits() {
		var got []string
		for _, s := range Split(answer) {
			got = append(got, s.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", answer, got, want)
		}
	}
}

func TestStructure(t *testing.T) {
	var got []string
	for _, s := range Split("Hello. I did:\n\n1. One\n   - Inner\n2. Two\n\n## Table\n| a | b |\n|---|---|\n\nRun:\n```sh\nls *\n```\n> Said") {
		text := s.Text
		if s.Lead != nil {
			text += " < " + s.Lead.Text
		}
		if s.Code || s.Cited {
			text += " !"
		}
		got = append(got, text)
	}
	want := []string{"Hello.", "I did:", "One < I did:", "Inner < One", "Two < I did:", "Table", "a | b < Table", "Run:", "ls * < Run: !", "Said !"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzSplit(f *testing.F) {
	for answer := range splits() {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		for _, s := range Split(answer) {
			if s.Text == "" || s.Quote == "" || !strings.Contains(answer, s.Quote) {
				t.Errorf("%+v is not of the answer", s)
			}
		}
	})
}
