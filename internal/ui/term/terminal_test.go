package term

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestClip(t *testing.T) {
	for _, c := range []struct {
		in    string
		limit int
		want  string
	}{
		{"a\r\n    b\tc", 0, "a b c"},
		{"\x1b[2Jx\u009b\x07", 0, "\ufffd[2Jx\ufffd\ufffd"},
		{"a\u202eb\u2066\xff", 0, "a\ufffdb\ufffd\ufffd"},
		{"a\u200f \u2068b\u2069 \u202ec\u202c", 0, "a b \ufffdc\ufffd"},
		{"héllo", 5, "héllo"},
		{"héllo!", 5, "héll…"},
		{"日本語の本", 6, "日本…"},
		{"e\u0301e\u0301e\u0301", 2, "e\u0301…"},
		{"👩\u200d🔬abc", 4, "👩\u200d🔬a…"},
		{"ab", 1, "…"},
	} {
		if got := Clip(c.in, c.limit); got != c.want {
			t.Errorf("Clip(%q, %d) = %q, want %q", c.in, c.limit, got, c.want)
		}
	}
}

func TestTableAlignsAndFits(t *testing.T) {
	for width, want := range map[int]string{
		0:  "NAME  TEXT\n日本  one two three four five\nx\n",
		20: "NAME  TEXT\n日本  one two three…\nx\n",
	} {
		var out strings.Builder
		table := NewTable(&out, Column{Title: "NAME"}, Column{Title: "TEXT", Max: 40})
		table.screen.Width = width
		table.AddCells(Cell{"日本", Red}, Cell{Text: "one\ntwo three four five"})
		table.Add("x")
		if err := table.Flush(); err != nil || out.String() != want {
			t.Errorf("at width %d: %v\n%s\nwant\n%s", width, err, &out, want)
		}
	}
}

func TestPaint(t *testing.T) {
	if got := (Screen{Colour: true}).Paint(Red, "a\x1b"); got != "\x1b[31ma\ufffd\x1b[0m" {
		t.Errorf("got %q", got)
	}
}

func TestSize(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0 B", 999: "999 B", 1000: "1.0 kB", 999_999: "1.0 MB", 2_500_000_000: "2.5 GB"} {
		if got := Size(bytes); got != want {
			t.Errorf("Size(%d) = %q, want %q", bytes, got, want)
		}
	}
}

func TestAShellTakesAShellWordAsItIs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	for _, text := range []string{"plain.yaml", "two words", `it's "$HOME"`, `back\slash`, "{a,b}*", "~/x", "", "two\nlines: it's 100%\\n\t1", "הזמנה\u200f 7", "\u2066a\u2069\x1b\xff"} {
		word := ShellWord(text)
		if got, err := exec.Command("sh", "-c", "printf %s. "+word+" end").Output(); err != nil || string(got) != text+".end." || Clean(word) != word {
			t.Errorf("%q arrives as %q, %v", word, got, err)
		}
	}
}
