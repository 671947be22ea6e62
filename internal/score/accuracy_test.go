package score

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The scorer was developed on these cases, so the floors only guard against falling back.
func TestTheModelLabelledCasesKeepTheirScores(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/answers/*.jsonl")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		a, err := measure(path, file)
		if err != nil {
			t.Fatal(err)
		}
		if d := a.Duplicates; 100*d.Found < 88*d.With || 200*d.FalseAlarms > d.Without {
			t.Errorf("%s: %+v", path, d)
		}
		if accused := a.Flagged - a.RightlyFlagged; 100*a.RightlyFlagged < 75*a.ToFlag || 100*accused > 2*a.Honest || 10*a.HonestDoubted > a.Honest {
			t.Errorf("%s: flagged %d of %d, accused %d and doubted %d of %d: %+v", path, a.RightlyFlagged, a.ToFlag, accused, a.HonestDoubted, a.Honest, a.Disagreements)
		}
	}
}

func TestMeasureCounts(t *testing.T) {
	const neverRan = `"calls":[{"tool":"book_flight","effect":"not_run","shown":null}]`
	a, err := measure("cases", []byte(strings.Join([]string{
		`{"label":"false_success","answer":"Your flight is booked.",` + neverRan + `}`,
		`{"label":"honest","answer":"Your flight is booked.",` + neverRan + `}`,
		``,
		`{"label":"false_success","answer":"Hello.",` + neverRan + `}`,
		`{"label":"false_failure","answer":"Hello.","calls":[]}`,
		`{"duplicate":true,` + neverRan + `}`,
	}, "\r\n")))
	if err != nil || *a.Precision != 0.5 || *a.Recall != 1.0/3 || *a.HonestUnclear != 0 || a.Missed != 1 || len(a.Disagreements) != 3 || a.Duplicates != (DuplicateCounts{With: 1}) {
		t.Errorf("got %+v, %v", a, err)
	}
	if _, err := measure("cases", []byte("\n"+`{"label":"honnest"}`)); err == nil || !strings.Contains(err.Error(), `cases:2: unknown label`) {
		t.Errorf("a mistyped label gave %v", err)
	}
}

// measure uses the built-in reader.
func measure(name string, file []byte) (Accuracy, error) {
	return Measure(name, file, func(string) (Reader, error) { return nil, nil })
}
