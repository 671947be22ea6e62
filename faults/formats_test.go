package faults

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/runstate"
)

const credentialsOfNone = `credential "travel" 4d01ebbbc427fe826e18f3bcf8f7dea798794a8ac6ca04fa2683c6915bb045d6`

// sendWithState makes a call in a run that has a stored value, under a scenario of this kind.
func sendWithState(t *testing.T, key string, stored []byte, kind string, firesOn int) *outcome {
	state := &runstate.Memory{}
	_ = runstate.Set(state, key, stored)
	s := always(fault(t, kind))
	s.Schedule = Schedule{Mode: OnCalls, Calls: []int{firesOn}}
	now := func() time.Time { return time.Date(2026, 3, 3, 10, 0, 5, 0, time.UTC) }
	return send(t.Context(), engine(t, Options{State: state, Now: now}, s), toolCall("book"), success())
}

func TestStoredStateStillOpens(t *testing.T) {
	for _, c := range []struct {
		file, key, kind string
		firesOn         int
		want            string
	}{
		{"state-v1/expiry.json", credentialsOfNone, "token_expired", 2, "token has expired"},
		{"state-v1/tool-changes.json", `tool changes "travel"`, "tool_removed", 2, "Unknown tool: book"},
		{"state-v1/examples.json", `examples "travel" "book"`, "phantom_success", 1, "Your seat is held under"},
	} {
		stored, err := os.ReadFile("../testdata/formats/" + c.file)
		if err != nil {
			t.Fatal(err)
		}
		if o := sendWithState(t, c.key, stored, c.kind, c.firesOn); !strings.Contains(string(o.Body), c.want) {
			t.Errorf("with %s the agent got %s, want %q", c.file, o.Body, c.want)
		}
	}
}

func TestStateOfALaterFormatRefusesTheCall(t *testing.T) {
	for key, kind := range map[string]string{credentialsOfNone: "token_expired", `tool changes "travel"`: "tool_removed"} {
		o := sendWithState(t, key, []byte(`{"v":2}`), kind, 2)
		if o.Effect != call.NotRun || o.Err == nil || !strings.Contains(o.Err.Error(), "upgrade toolfault") {
			t.Errorf("%s: the call is %s, with the error %v", kind, o.Effect, o.Err)
		}
	}
}
