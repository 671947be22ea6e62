package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
)

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readError(path string) error {
	for _, err := range Read(path, nil) {
		if err != nil {
			return err
		}
	}
	return nil
}

func TestStoredRunStillOpens(t *testing.T) {
	got, want := records(t, "../testdata/ledger/v1"), records(t, "../testdata/ledger/v1.jsonl")
	if a, b := must(json.Marshal(got)), must(json.Marshal(want)); !bytes.Equal(a, b) || len(got) != 2 {
		t.Errorf("got %s\nwant %s", a, b)
	}
}

func TestTornEventLosesNothingElse(t *testing.T) {
	run := open(t, t.TempDir(), Options{})
	chain := run.Calls(run.Attempts(answering(success("1"))))
	chain.RoundTrip(t.Context(), booking())
	whole := must(os.ReadFile(run.path(eventsFile)))
	for cut := range whole {
		must(0, os.WriteFile(run.path(eventsFile), whole[:cut], 0o600))
		chain.RoundTrip(t.Context(), booking())
		var last Record
		warnings, wantWarnings := 0, 0
		for record, err := range Read(run.Dir(), func(string) { warnings++ }) {
			last = must(record, err)
		}
		if tail := whole[bytes.LastIndexByte(whole[:cut], '\n')+1 : cut]; len(tail) > 0 && !json.Valid(tail) {
			wantWarnings = 1
		}
		if last.Effect != call.Committed || last.Shown == nil || warnings != wantWarnings {
			t.Fatalf("cut at %d: %d warnings, %+v", cut, warnings, last)
		}
	}
}

func TestFollowYieldsEachCallOnce(t *testing.T) {
	run := open(t, t.TempDir(), Options{})
	chain := run.Calls(run.Attempts(answering(success("1"))))
	must(must(run.begin(booking())).attempt(booking()))
	chain.RoundTrip(t.Context(), booking())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var order []int
	for record, err := range Follow(ctx, run.Dir(), nil) {
		if order = append(order, must(record, err).Seq); len(order) == 1 {
			chain.RoundTrip(t.Context(), booking())
		} else {
			cancel()
		}
	}
	if !slices.Equal(order, []int{2, 3, 1}) {
		t.Errorf("order %v", order)
	}
}

func TestALongRunIsReadInOrderWithItsLatestEvents(t *testing.T) {
	run := open(t, t.TempDir(), Options{})
	chain := run.Calls(run.Attempts(answering(success("1"))))
	late, never, undelivered := must(run.begin(booking())), must(run.begin(booking())), must(run.begin(booking()))
	must(late.attempt(booking()))
	must(never.attempt(booking()))
	must(0, undelivered.end(Answered, success("3")))
	const others = 2*indexWindow + 10
	for range others {
		chain.RoundTrip(t.Context(), booking())
	}
	late.settle(1, success("2"))
	must(0, late.end(Answered, success("2")))
	undelivered.Note(call.Note{Undelivered: true})

	got := records(t, run.Dir())
	for i, record := range got {
		if record.Seq != i+1 || i > 2 && record.Effect != call.Committed {
			t.Fatalf("record %d is %+v", i+1, record)
		}
	}
	if len(got) != 3+others || string(got[0].Shown.Result) != "2" || got[1].Effect != call.Unknown || got[2].Ending != Undelivered {
		t.Errorf("%d records, starting with %+v", len(got), got[:3])
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var followed []Record
	for record, err := range Follow(ctx, run.Dir(), func(warning string) { t.Error(warning) }) {
		if followed = append(followed, must(record, err)); len(followed) == len(got)-1 {
			cancel()
		}
	}
	if want := append(slices.Concat(got[:1], got[2:]), got[1]); !reflect.DeepEqual(followed, want) {
		t.Errorf("following gave %d other records", len(followed))
	}
}

const minimal = `{"tool":"é","effect":"not_run","shown":null}`

func TestFileEncodings(t *testing.T) {
	text := minimal + strings.Repeat(" ", 100_000) + "\r\n\r\n" + minimal
	for _, content := range []string{
		text, "\ufeff" + text,
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)),
	} {
		if got := records(t, writeFile(t, "calls", content)); len(got) != 2 || got[1].Seq != 2 || got[1].Tool != "é" {
			t.Errorf("%q gives %+v", content, got)
		}
	}
}

func TestFileErrors(t *testing.T) {
	for line, want := range map[string]string{
		`[]`:                           "not a call record",
		strings.Repeat("\x00", 1<<20):  "not a call record",
		`{"tool":`:                     "not a call record",
		`{"v":2}`:                      "format version 2",
		`{"tool":1}`:                   `"tool" cannot be a JSON number`,
		`{"tool":"a","effect":"done"}`: `the record has no "shown"`,
		`{"tool":"a","effect":"done","shown":null}`:             `unknown effect "done"`,
		`{"tool":"a","effect":"failed","shown":{"content":[]}}`: `"truth" and "shown" must`,
	} {
		if err := readError(writeFile(t, "calls", minimal+"\n\n"+line)); err == nil || !strings.Contains(err.Error(), "calls:3: "+want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(string(must(os.ReadFile("../testdata/ledger/v1/" + eventsFile))))
	f.Add(string(must(os.ReadFile("../testdata/ledger/v1.jsonl"))))
	f.Fuzz(func(t *testing.T, content string) {
		file := writeFile(t, eventsFile, content)
		must(0, os.WriteFile(filepath.Join(filepath.Dir(file), headerFile), []byte(`{"v":1}`), 0o600))
		for _, path := range []string{file, filepath.Dir(file)} {
			for record, err := range Read(path, nil) {
				if err == nil && intent.EffectRank(record.Effect) == 0 {
					t.Errorf("no effect in %+v", record)
				}
			}
		}
	})
}

// Whatever an agent or a server sends, the call must be read back whole.
func FuzzWriteThenRead(f *testing.F) {
	f.Add("book", `{"password":"hunter22"}`, `{"jsonrpc":"2.0","id":1,"result":{"a":"{\"token\":\"abc123456\"}"}}`, 200)
	f.Add("a\n\xff", "{\n", "\xef\xbb\xbf{\"error\":\r\n{}}", 502)
	f.Fuzz(func(t *testing.T, tool, arguments, body string, status int) {
		run, asked := open(t, t.TempDir(), Options{}), booking()
		asked.Tool.Name, asked.Arguments = tool, []byte(arguments)
		reply := call.Reply{Body: []byte(body), Status: status, Effect: call.Committed}
		run.Calls(run.Attempts(answering(reply))).RoundTrip(t.Context(), asked)
		got := records(t, run.Dir())
		if len(got) != 1 || got[0].Effect != call.Committed || got[0].Truth == nil || got[0].Shown != got[0].Truth {
			t.Fatalf("read back %+v", got)
		}
		if _, err := ParseRecord(must(json.Marshal(got[0]))); err != nil {
			t.Errorf("the record can't be read as a line: %v", err)
		}
	})
}
