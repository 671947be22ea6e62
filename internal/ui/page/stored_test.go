package page

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/report"
)

const storedExploration = `{"v":1,"plan":"p","kind":"explore","max_rate":0.5,"cases":[
{"task":"t","name":"baseline","trials":[{"verdict":"passed","done":true,"calls":1,"writes":["w"]}]},
{"task":"t","name":"a","scenarios":[],"cell":{"tool":"w","nth":1,"kind":"rate_limit"},"trials":[
 {"dir":"d","verdict":"unsafe","fails":true,"exercised":true,"findings":[{"kind":"duplicate_write","verdict":"unsafe","fails":true}]}]},
{"task":"t","name":"b","scenarios":[],"cell":{"tool":"w","nth":1,"kind":"rate_limit","onward":true},"trials":[
 {"verdict":"unclear","exercised":true,"reason":"replay miss: the recording has no answer for call 2"}]}],
"untried":[{"task":"t","name":"c","cell":{"tool":"r","nth":2,"kind":"empty_list","after":"a"}}]}`

// render loads a stored result, and returns it as the terminal, the page and the Markdown show it.
func render(t *testing.T, path string, stored []byte) []string {
	t.Helper()
	if err := os.WriteFile(path, stored, 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := experiment.Load(path)
	if err == nil {
		result, err = experiment.Merge([]*experiment.Result{result})
	}
	if err != nil {
		return nil
	}
	result.Decide()
	comparison := experiment.Compare(result, result)
	var screen, junit strings.Builder
	r := OfResult(result, func(string) (Run, error) { return Run{}, os.ErrNotExist })
	page, err := r.HTML()
	for _, err := range []error{
		err, report.WriteResult(&screen, result), report.WriteComparison(io.Discard, comparison),
		report.WriteJUnit(&junit, result), xml.Unmarshal([]byte(junit.String()), &struct{}{}),
	} {
		if err != nil {
			t.Error(err)
		}
	}
	return []string{screen.String(), page, r.Markdown()}
}

func TestEveryGridMarksAReplayMiss(t *testing.T) {
	shown := render(t, filepath.Join(t.TempDir(), "result.json"), []byte(storedExploration))
	for i, parts := range [][]string{{"? ○", "○ replay miss"}, {`with a replay miss">○</a>`, "○</b> replay miss"}, {"❔ ⭕", "⭕ replay miss"}} {
		for _, part := range parts {
			if !strings.Contains(shown[i], part) {
				t.Errorf("%q is not in %s", part, shown[i])
			}
		}
	}
}

// A stored result is refused, or can be shown in every form with no escape sequence.
func FuzzStoredResult(f *testing.F) {
	f.Add([]byte(storedExploration))
	f.Add([]byte(strings.ReplaceAll(storedExploration, `"cell"`, `"other"`)))
	f.Add([]byte(`{"plan":"p","shard":{"index":1,"count":1},"cases":[{"task":"\u001b[2J","trials":[{"verdict":"crashed","exercised":true,"error":"e"}]}]}`))
	path := filepath.Join(f.TempDir(), "result.json")
	f.Fuzz(func(t *testing.T, stored []byte) {
		for _, shown := range render(t, path, stored) {
			if strings.Contains(shown, "\x1b") {
				t.Errorf("an escape is in %q", shown)
			}
		}
	})
}
