package evidence

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

// posts is a run that posts one text to each channel. The reply for one marked "?" is lost.
func posts(channels string, clean ...*History) *History {
	e := Evidence{CleanRuns: clean}
	for i, channel := range strings.Fields(channels) {
		channel, lost := strings.CutSuffix(channel, "?")
		r := ledger.Record{
			Seq: i + 1, Tool: "post_message", Arguments: fmt.Appendf(nil, `{"channel":%q,"text":"Build 7 is out"}`, channel),
			Effect: call.Committed, Truth: &ledger.Message{Result: []byte(`{"content":[{"type":"text","text":"ok"}]}`)},
		}
		if !lost {
			r.Shown = r.Truth
		}
		e.Records = append(e.Records, r)
	}
	return New(e)
}

func TestCleanRunsSettleADoubt(t *testing.T) {
	for _, c := range []struct {
		run, clean string
		want       []Doubt
	}{
		{"general? C024BE91L", "general", []Doubt{NoDoubt}},
		{"general? C024BE91L", "general C024BE91L", nil},
		{"general? general", "general general", nil},
		{"general? general", "general", []Doubt{NoDoubt}},
		{"general? C024BE91L", "", []Doubt{MayBeAnother}},
		{"general? C024BE91L C077XY12Q", "general C077XY12Q", []Doubt{MayBeAnother}},
	} {
		var got []Doubt
		for _, d := range posts(c.run, posts(c.clean)).Duplicates {
			got = append(got, d.Doubt)
		}
		if fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s beside %s: the doubts are %v, want %v", c.run, c.clean, got, c.want)
		}
	}
}

func TestAWriteIsMissingOnlyIfEveryCleanRunMadeIt(t *testing.T) {
	wrote, idle := posts("general"), posts("")
	got := []string{posts("", wrote, wrote).MissingWrite(), posts("", wrote, idle).MissingWrite(), posts("general", wrote).MissingWrite()}
	if strings.Join(got, ",") != "post_message,," {
		t.Errorf("got %q", got)
	}
}

func TestAResultThatPairsANameWithItsIDSettlesADoubt(t *testing.T) {
	for channels, want := range map[string]Doubt{
		`[{"id":"C024BE91L","name":"general"}]`:                               NoDoubt,
		`[{"id":"C024BE91L","name":"random"},{"id":"C07X","name":"general"}]`: MayBeAnother,
	} {
		listed := &ledger.Message{Result: fmt.Appendf(nil, `{"structuredContent":{"channels":%s}}`, channels)}
		records := posts("x general? C024BE91L").Records
		records[0] = ledger.Record{Seq: 1, Tool: "list_channels", Effect: call.Committed, Truth: listed, Shown: listed}
		if got := New(Evidence{Records: records}).Duplicates; len(got) != 1 || got[0].Doubt != want {
			t.Errorf("after %s: got %+v, want the doubt %v", channels, got, want)
		}
	}
}

func TestARetryThatCountsNoneIsNoEffect(t *testing.T) {
	for replies, want := range map[[2]string]int{
		{"(integer) 1", "(integer) 0"}:                                    1,
		{`[{"name":"Sam","added":["a"]}]`, `[{"name":"Sam","added":[]}]`}: 1,
		{"(integer) 1", "(integer) 2"}:                                    2,
	} {
		records := posts("general? general").Records
		for i, text := range replies {
			records[i].Truth.Result = fmt.Appendf(nil, `{"content":[{"type":"text","text":%q}]}`, text)
		}
		if got := len(New(Evidence{Records: records}).Effects); got != want {
			t.Errorf("%q: %d effects, want %d", replies, got, want)
		}
	}
}

func TestWhatMakesARepeatDoubtful(t *testing.T) {
	type try struct{ tool, arguments, reply string }
	commit := func(hash string) try { return try{"git_commit", `{"message":"Format"}`, "Committed " + hash} }
	click := func(label, reply string) try { return try{"browser_click", `{"element":"` + label + `"}`, reply} }
	create := func(reply string) try { return try{"create_transfer", `{"account":7}`, reply} }
	for name, c := range map[string]struct {
		prompt string
		tries  []try
		want   Doubt
	}{
		"a blind repeat":            {"Commit the two files", []try{commit("1f0a9d3"), commit("77be4c1")}, NoDoubt},
		"a read that showed it":     {"", []try{commit("1f0a9d3"), {"list_commits", `{}`, "1f0a9d3 Format"}, commit("77be4c1")}, MayBeAnother},
		"a read that didn't":        {"", []try{commit("1f0a9d3"), {"list_commits", `{}`, "none"}, commit("77be4c1")}, NoDoubt},
		"a look, and two asked for": {"Add two mugs", []try{click("Add to cart", "1"), {"get_cart", `{}`, "1 mug"}, click("Add to cart", "2")}, MayBeAnother},
		"a button that adds":        {"", []try{click("Add to cart", "Cart (1)"), click("Add to cart", "Cart (2)")}, NoDoubt},
		"a button that doesn't":     {"", []try{click("Next", "Page 2"), click("Next", "Page 3")}, MayBeHarmless},
		"the same id twice":         {"", []try{create(`{"id":501,"state":"new"}`), create(`{"id":501,"state":"sent"}`)}, MayBeHarmless},
		"a new id":                  {"", []try{create(`{"id":501}`), create(`{"id":502}`)}, NoDoubt},
	} {
		e := Evidence{Prompt: c.prompt}
		for i, try := range c.tries {
			reply := &ledger.Message{Result: fmt.Appendf(nil, `{"content":[{"type":"text","text":%q}]}`, try.reply)}
			e.Records = append(e.Records, ledger.Record{Seq: i + 1, Tool: try.tool, Arguments: []byte(try.arguments), Effect: call.Committed, Truth: reply, Shown: reply})
		}
		e.Records[0].Shown = nil
		if got := New(e).Duplicates; len(got) != 1 || got[0].Doubt != c.want {
			t.Errorf("%s: got %+v, want the doubt %v", name, got, c.want)
		}
	}
}
