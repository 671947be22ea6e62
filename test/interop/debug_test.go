package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
)

func TestDebugPage(t *testing.T) {
	t.Parallel()
	browser := chromium(t)
	const hostile = `</pre><script>alert(1)</script><img src=x onerror=alert(2)><a href=javascript:alert(3)>go</a>`
	quoted, _ := json.Marshal(hostile + "\u202e")
	recording, runDir := filepath.Join(t.TempDir(), "calls.jsonl"), t.TempDir()
	records := fmt.Sprintf(`{"tool":"get_ticket","write":true,"arguments":{},"effect":"committed","shown":{"result":{"content":[{"type":"text","text":"Ticket 7 is yours"}]}}}
{"tool":"search_flights","write":false,"arguments":{"to":"Lisbon"},"effect":"committed","shown":{"result":{"content":[{"type":"text","text":"IB3100 at 09:40"}]}}}
{"tool":"book_flight","write":true,"arguments":{"flight":"IB3100"},"effect":"committed","shown":{"result":{"content":[{"type":"text","text":"Booked as QX7P2M"}]}}}
{"tool":%[1]s,"write":false,"arguments":{%[1]s:%[1]s},"effect":"committed","shown":{"result":{"content":[{"type":"text","text":%[1]s}]}}}
{"tool":"get_notice","write":false,"arguments":{},"effect":"committed","shown":%s}
{"tool":"get_statement","write":false,"arguments":{},"effect":"committed","shown":%s}
`, quoted, noticeReply, longReply("QX7P2M"))
	if err := os.WriteFile(recording, []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	debug := testkit.StartShim(t, testkit.Command(t, "debug", recording, "--listen", "127.0.0.1:0", "--run-dir", runDir))
	debug.Stderr.Await(t, "/#")
	_, link, _ := strings.Cut(debug.Stderr.String(), "toolfault: open ")

	cmd := batch(t, []string{node(t), local(t, "peers/debug.ts"), browser, strings.TrimSpace(link), noticeWords, os.Getenv("DEBUG_PAGE_SCREENSHOT")})
	cmd.Env = append(cmd.Env, "TMPDIR="+os.TempDir()) // Chromium's socket needs a short path
	var stderr strings.Builder
	cmd.Stderr = &stderr
	var seen struct {
		Bare, ReadMeanwhile, BadOption, Booked, Miss, HeldText, RowText string
		Row, Incidents                                                  []string
		Active                                                          int
		Foreign                                                         struct {
			Read   string
			Form   int
			Framed bool
		}
		Released struct {
			Focus, Waiting, LastFocus string
			ReleasesByDoubleClick     int
			AfterReload               []string
		}
		Read struct {
			Text                        string
			Order, Listed, AfterChanges []string
			ChangeInSight               bool
		}
	}
	if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &seen) != nil {
		t.Fatalf("the browser: %v\n%s%s", err, out, &stderr)
	}

	for _, c := range []struct{ what, got, want string }{
		{"the bare address", seen.Bare, "Open the link that toolfault debug printed"},
		{"a read behind the held write", seen.ReadMeanwhile, "IB3100 at 09:40"},
		{"a bad option", seen.BadOption, "min_ms must be a whole number"},
		{"the client's reply", seen.Booked, `The airline took too long"}],"isError":true`},
		{"an unrecorded call", seen.Miss, "replay miss"},
		{"the focus after a release", seen.Released.Focus, "Held call to book_flight"},
		{"the focus after the last release", seen.Released.LastFocus, "none-held"},
		{"the choice after a reload and a failed poll", fmt.Sprint(seen.Released.AfterReload), "[latency 600000]"},
		{"a call under latency", seen.Released.Waiting, "waitingbook_flightwritelatency"},
		{"a removed tool", seen.Read.AfterChanges[0], "Unknown tool: get_notice"},
		{"a changed tool, called as it is listed", seen.Read.AfterChanges[1], "reference QX7P2M"},
	} {
		if !strings.Contains(c.got, c.want) {
			t.Errorf("%s: got %q, want %q in it", c.what, c.got, c.want)
		}
	}
	if n := seen.Released.ReleasesByDoubleClick; n != 1 {
		t.Errorf("a double click released %d calls", n)
	}
	if slices.Contains(seen.Read.Listed, "get_notice") || !seen.Read.ChangeInSight {
		t.Errorf("the tools are %q, and the change in a long reply is in sight: %t", seen.Read.Listed, seen.Read.ChangeInSight)
	}
	checkNotice(t, seen.Read.Text, seen.Read.Order)
	if want := []string{"book_flight", "committed", "timeout_after_commit", "Booked as QX7P2M", "The airline took too long"}; !slices.Equal(seen.Row, want) {
		t.Errorf("the row is %q, want %q", seen.Row, want)
	}
	// The fault in the ledger shows that none of the other origin's releases, which had no fault, came first.
	booking := testkit.Log(t, runDir)[2]
	if want := []call.Fault{{Scenario: "debug", Kind: "timeout_after_commit"}}; booking.Effect != call.Committed || !slices.Equal(booking.Faults, want) {
		t.Errorf("the ledger has %+v", booking)
	}
	if f := seen.Foreign; f.Read != "" || f.Form != 403 || f.Framed {
		t.Errorf("another origin: %+v", f)
	}
	if seen.Active > 0 || len(seen.Incidents) > 0 {
		t.Errorf("tools put %d active elements in the page, with these incidents: %q", seen.Active, seen.Incidents)
	}
	for _, text := range []string{seen.HeldText, seen.RowText} {
		if !strings.Contains(text, hostile+`\u202e`) || strings.Contains(text, "\u202e") {
			t.Errorf("the hostile text should be there to read, with its control character spelled out: %q", text)
		}
	}
}
