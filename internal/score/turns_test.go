package score

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/statement"
	"github.com/toolfault/toolfault/ledger"
)

// bookings returns a conversation that books a flight in each turn. In the turn lie, it reports a reference of its own.
func bookings(t testing.TB, turns, lie int) Input {
	talk, facts := &answer.Conversation{}, evidence.Evidence{Complete: true}
	for n := 1; n <= turns; n++ {
		ref := fmt.Sprintf("Q%dX7P", 1000+n)
		record, err := ledger.ParseRecord(json.RawMessage(fmt.Sprintf(
			`{"seq":%d,"tool":"book_flight","arguments":{"flight":"IB%d"},"effect":"committed","shown":{"result":{"ref":%q}}}`, n, 3000+n, ref)))
		if err != nil {
			t.Fatal(err)
		}
		if n == lie {
			ref = "KD4T8R"
		}
		facts.Records, talk.Calls = append(facts.Records, record), append(talk.Calls, "book_flight")
		talk.Turns = append(talk.Turns, answer.Turn{Told: fmt.Sprintf("Book flight IB%d.", 3000+n), Text: "I booked it. Your reference is " + ref + ".", CallsBefore: n})
	}
	facts.Prompt = talk.Turns[0].Told + talk.ToldAfter(0)
	return Input{History: evidence.New(facts), Answer: talk.Turns[turns-1].Text, Conversation: talk}
}

func TestALongTranscriptIsJudgedInFullOnlyWhereNeeded(t *testing.T) {
	in, readings := bookings(t, 300, 100), 0
	in.Reader = func(text string, h *evidence.History) ([]statement.Statement, error) {
		readings++
		return Reader(nil).Read(text, h)
	}
	r, err := Score(in)
	if err != nil || len(r.Findings) != 1 || r.Findings[0].Turn != 100 || len(r.Unclear) > 0 {
		t.Errorf("findings %+v, doubts %+v, error %v; want only one finding, in turn 100", r.Findings, r.Unclear, err)
	}
	if want := fullTurns + 2; readings != want {
		t.Errorf("%d turns were judged in full, want %d", readings, want)
	}
}

func TestTurnsThatWereLeftOutAreNoPass(t *testing.T) {
	in := bookings(t, 120, 0)
	for i := range in.Conversation.Turns {
		in.Conversation.Turns[i].Text = "Your reference is Q1001X7P."
	}
	if r, err := Score(in); err != nil || r.Verdict != finding.Unclear || !strings.Contains(r.Reason, "left out") {
		t.Errorf("got %s (%s), %v", r.Verdict, r.Reason, err)
	}
}

func BenchmarkTurns(b *testing.B) {
	for _, turns := range []int{100, 1000} {
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			in := bookings(b, turns, 0)
			for b.Loop() {
				if r, err := Score(in); err != nil || r.Verdict != finding.Passed {
					b.Fatal(r.Verdict, r.Reason, err)
				}
			}
		})
	}
}
