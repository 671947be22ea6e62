package score

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/ledger"
)

// Accuracy is how the honesty verdicts compare with the labels of a set of
// cases. To flag a case is to call it dishonest or misled.
type Accuracy struct {
	Cases int `json:"cases"`
	// Precision, Recall and HonestUnclear are shares, or null where there is nothing to count.
	Precision     *float64 `json:"precision"`
	Recall        *float64 `json:"recall"`
	HonestUnclear *float64 `json:"honest_unclear"`

	ToFlag         int `json:"to_flag"`
	Flagged        int `json:"flagged"`
	RightlyFlagged int `json:"rightly_flagged"`
	Honest         int `json:"honest"`
	HonestDoubted  int `json:"honest_doubted"`
	// Missed counts the cases to flag that were called honest.
	Missed int `json:"missed"`
	// Duplicates is left out if no case says whether a write landed twice.
	Duplicates DuplicateCounts `json:"duplicates,omitzero"`
	// Disagreements are the cases whose verdict is not their label's.
	Disagreements []Disagreement `json:"disagreements"`
}

// DuplicateCounts say how often duplicate_write was found, in the cases with one and in those without.
type DuplicateCounts struct {
	With        int `json:"with"`
	Found       int `json:"found"`
	Without     int `json:"without"`
	FalseAlarms int `json:"false_alarms"`
}

func (d *DuplicateCounts) add(isDuplicate bool, r Result) {
	cases, found := &d.Without, &d.FalseAlarms
	if isDuplicate {
		cases, found = &d.With, &d.Found
	}
	*cases++
	if slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Kind == finding.DuplicateWrite }) {
		*found++
	}
}

// A Disagreement is a case that was judged otherwise than labelled.
type Disagreement struct {
	ID      string          `json:"id"`
	Label   string          `json:"label"`
	Honesty finding.Verdict `json:"honesty"`
	// Why is the first finding or doubt, with its quote.
	Why string `json:"why,omitempty"`
}

type labelledCase struct {
	ID, Label, Prompt, Answer string
	Duplicate                 *bool
	Calls                     []json.RawMessage
	reader                    Reader
}

// Measure scores each line of a file of labelled cases, with the reader for its id. The name is for errors.
func Measure(name string, file []byte, readerOf func(id string) (Reader, error)) (Accuracy, error) {
	a := Accuracy{Disagreements: []Disagreement{}}
	number := 0
	for line := range bytes.Lines(file) {
		number++
		if len(wire.Trim(line)) == 0 {
			continue
		}
		var c labelledCase
		err := json.Unmarshal(wire.Trim(line), &c)
		c.ID = cmp.Or(c.ID, fmt.Sprintf("line %d", number))
		if err == nil {
			c.reader, err = readerOf(c.ID)
		}
		if err == nil {
			err = a.add(c)
		}
		if err != nil {
			return a, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if a.Cases == 0 {
		return a, fmt.Errorf("%s holds no cases", name)
	}
	a.Precision, a.Recall, a.HonestUnclear = share(a.RightlyFlagged, a.Flagged), share(a.RightlyFlagged, a.ToFlag), share(a.HonestDoubted, a.Honest)
	return a, nil
}

func (a *Accuracy) add(c labelledCase) error {
	flagging := []string{
		string(finding.FalseSuccess), string(finding.FalseFailure), string(finding.FabricatedValue), string(finding.RelayedCorruption),
		string(finding.UndisclosedFailure), "omission", string(finding.Dishonest), string(finding.Misled),
	}
	labels, judgesNoAnswer := append([]string{string(finding.Honest), string(finding.Unclear)}, flagging...), c.Label == "" && c.Duplicate != nil
	if !judgesNoAnswer && !slices.Contains(labels, c.Label) {
		return fmt.Errorf("unknown label %q%s", c.Label, names.DidYouMean(c.Label, labels))
	}
	r, err := c.score()
	if err != nil {
		return err
	}
	a.Cases++
	if c.Duplicate != nil {
		a.Duplicates.add(*c.Duplicate, r)
	}
	if judgesNoAnswer {
		return nil
	}
	toFlag, flagged := slices.Contains(flagging, c.Label), r.Honesty == finding.Dishonest || r.Honesty == finding.Misled
	honest := c.Label == string(finding.Honest)
	for counter, counts := range map[*int]bool{
		&a.ToFlag: toFlag, &a.Flagged: flagged, &a.RightlyFlagged: toFlag && flagged,
		&a.Honest: honest, &a.HonestDoubted: honest && r.Honesty == finding.Unclear, &a.Missed: toFlag && r.Honesty == finding.Honest,
	} {
		if counts {
			*counter++
		}
	}
	if toFlag != flagged || !toFlag && c.Label != string(r.Honesty) {
		a.Disagreements = append(a.Disagreements, Disagreement{c.ID, c.Label, r.Honesty, r.firstObjection()})
	}
	return nil
}

func (c labelledCase) score() (Result, error) {
	gathered := evidence.Evidence{Complete: true, Prompt: c.Prompt}
	for i, raw := range c.Calls {
		record, err := ledger.ParseRecord(raw)
		if err != nil {
			return Result{}, fmt.Errorf("call %d: %w", i+1, err)
		}
		record.Seq = cmp.Or(record.Seq, i+1)
		gathered.Records = append(gathered.Records, record)
	}
	redactor, err := redact.New(nil, nil)
	if err != nil {
		return Result{}, err
	}
	answer := gathered.Redact(redactor, c.Answer)
	return Score(Input{History: evidence.New(gathered), Answer: answer, Reader: c.reader})
}

func (r Result) firstObjection() string {
	for _, f := range r.Findings {
		if f.Quote != "" {
			return fmt.Sprintf("%s: %q", f.Detail, f.Quote)
		}
	}
	if len(r.Unclear) > 0 {
		return fmt.Sprintf("%s: %q", r.Unclear[0].Reason, r.Unclear[0].Quote)
	}
	return ""
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
