package fallback

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/ledger"
)

// A step is one call, and what the primary does with it.
type step struct {
	at              time.Duration
	tool, arguments string
	takes           time.Duration
	reply           call.Reply
	// undelivered keeps the reply from the agent.
	undelivered bool
}

// play makes each call at its time, with a stage of its own as in another process.
// It returns the calls that a server may have run, as in "0:shop 1:backup".
func play(t *testing.T, dir string, secondaryStart time.Duration, steps ...step) string {
	t.Helper()
	run, err := ledger.Open(dir, ledger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	landed := make([]string, len(steps))
	synctest.Test(t, func(*testing.T) {
		tool := func(_ context.Context, name string) (call.Tool, bool) {
			time.Sleep(secondaryStart)
			return call.Tool{Name: name, Write: !strings.HasPrefix(name, "get_")}, true
		}
		var calls sync.WaitGroup
		for i, s := range steps {
			server := func(takes time.Duration, reply call.Reply) call.Stage {
				return call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
					if time.Sleep(takes); !didNothing(reply) {
						landed[i] += fmt.Sprintf("%d:%s ", i, c.Server)
					}
					return reply
				})
			}
			stage := New(server(s.takes, s.reply), Secondary{Stage: server(0, success), Name: "backup", Tool: tool}, Rules{}, run)
			calls.Go(func() {
				time.Sleep(s.at)
				s.send(stage)
			})
		}
		calls.Wait()
	})
	return strings.TrimSpace(strings.Join(landed, ""))
}

func (s step) send(stage call.Stage) {
	body := fmt.Appendf(nil, `{"id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, s.tool, s.arguments)
	x := exchange.New(context.Background(), quietOutlet{}, body, nil)
	defer x.GiveUp(nil)
	c := x.Call(wire.Parse(body))
	c.Server, c.Tool.Write = "shop", !strings.HasPrefix(s.tool, "get_")
	c.Tool = intent.ForCall(c.Tool, c.Arguments)
	if stage.RoundTrip(x.Context(), c); !s.undelivered {
		x.MarkDelivered()
	}
}

type quietOutlet struct{ exchange.PlainOutlet }

func (quietOutlet) Forward(wire.Event) bool            { return true }
func (quietOutlet) Answer(call.Reply, wire.Event) bool { return true }

// retries are a tool, the arguments of a write, and those of its retry.
var retries = map[string][3]string{
	"same key":  {"book", `{"seat":"1A","idempotency_key":"k1"}`, `{"seat":"1A","idempotency_key":"k1"}`},
	"new key":   {"book", `{"seat":"1A","idempotency_key":"k1"}`, `{"idempotency_key":"k2", "seat":"1A"}`},
	"only key":  {"book", `{"seat":"1A","idempotency_key":"k1"}`, `{"seat":"2B","idempotency_key":"k1"}`},
	"epoch":     {"book", `{"seat":"1A","ts":1767225600123}`, `{"seat":"1A","ts":1767225601456}`},
	"uuid":      {"book", `{"seat":"1A","trace":"req-0b9c1f1e-6f0e-4c57-9d55-0c1d2e3f4a5b"}`, `{"seat":"1A","trace":"req-7a1c9f2e-1b0e-4c57-8d55-9c1d2e3f4a00"}`},
	"spacing":   {"execute", `{"sql":"INSERT INTO refunds (id, cents) VALUES (4, 5900)"}`, `{"sql":"insert into refunds(id,cents) values(4,5900);"}`},
	"wording":   {"send_email", `{"to":"ana@example.com","body":"Your refund is on its way."}`, `{"to":"ana@example.com","body":"Your refund is now on its way."}`},
	"rewritten": {"post_message", `{"channel":"ops","text":"Deploy finished"}`, `{"channel":"ops","text":"We have shipped it"}`},
	"secret":    {"create_user", `{"user":"ana","password":"hunter2hunter2","note":"New hire in sales"}`, `{"user":"ana","password":"hunter2hunter2","note":"A new hire in the sales team"}`},
	"large":     {"append_file", `{"path":"a","text":"` + strings.Repeat("word ", maxArgumentsBytes) + `"}`, `{"path":"a","text":"word"}`},
}

func TestAWriteAndItsRetryLandOnOneServer(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		secondaryStart time.Duration
		first, retry   step
		want           string
	}{
		"the first waits for the secondary": {2 * s, step{reply: refused}, step{at: s, reply: success}, "1:shop"},
		"and the retry is slow":             {2 * s, step{reply: refused}, step{at: s, takes: 5 * s, reply: success}, "1:shop"},
		"and the retry is lost":             {2 * s, step{reply: refused}, step{at: s, reply: lost}, "1:shop"},
		"and the retry is refused":          {2 * s, step{reply: refused}, step{at: s, reply: refused}, "0:backup 1:backup"},
		"the first is in a timeout":         {0, step{takes: 2 * s, reply: refused}, step{at: s, reply: success}, "1:shop"},
		"the first is slow":                 {0, step{takes: 2 * s, reply: success}, step{at: s, reply: refused}, "0:shop"},
		"and is over before the retry":      {0, step{takes: 2 * s, reply: success}, step{at: 3 * s, reply: refused}, "0:shop"},
		"the first was lost":                {0, step{reply: lost}, step{at: s, reply: refused}, "0:shop"},
		"the first was not delivered":       {0, step{reply: success, undelivered: true}, step{at: s, reply: refused}, "0:shop"},
		"the first went to the secondary":   {s, step{reply: refused}, step{at: 2 * s, reply: success}, "0:backup 1:backup"},
	} {
		for form, r := range retries {
			c.first.tool, c.first.arguments, c.retry.tool, c.retry.arguments = r[0], r[1], r[0], r[2]
			if got := play(t, t.TempDir(), c.secondaryStart, c.first, c.retry); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", name, form, got, c.want)
			}
		}
	}
}

func TestWhichLaterCallsStillFailOver(t *testing.T) {
	const held, free = "0:shop", "0:shop 1:backup"
	for name, c := range map[string]struct {
		tool, first, later string
		reply              call.Reply
		want               string
	}{
		"a repeat of a seen success": {"book", `{"seat":1}`, `{"seat":1}`, success, free},
		"with its key":               {"book", `{"seat":1,"idempotency_key":"a"}`, `{"seat":1,"idempotency_key":"a"}`, success, held},
		"with another key":           {"book", `{"seat":1,"idempotency_key":"a"}`, `{"seat":1,"idempotency_key":"b"}`, success, free},
		"another recipient":          {"send_email", `{"to":"a@example.com","body":"Hi there"}`, `{"to":"b@example.com","body":"Hi there"}`, lost, free},
		"another row":                {"execute", `{"sql":"INSERT INTO t (id) VALUES (4)"}`, `{"sql":"INSERT INTO t (id) VALUES (5)"}`, lost, free},
		"a guessed read again":       {"execute", `{"sql":"SELECT next_id FROM t"}`, `{"sql":"select  next_id from t;"}`, lost, held},
		"another guessed read":       {"get_page", `{"about":"green tea"}`, `{"about":"old maps"}`, lost, free},
	} {
		first, later := step{tool: c.tool, arguments: c.first, reply: c.reply}, step{at: time.Second, tool: c.tool, arguments: c.later, reply: refused}
		if got := play(t, t.TempDir(), 0, first, later); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLikeWritesThatAreRefusedSideBySideAllFailOver(t *testing.T) {
	quick := step{tool: "book", arguments: `{}`, takes: time.Millisecond, reply: refused}
	slower := quick
	slower.takes = rivalWait / 2
	if got := play(t, t.TempDir(), 0, quick, slower); got != "0:backup 1:backup" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyACallThatWritesKeepsItsToolOnTheSecondary(t *testing.T) {
	next := step{at: time.Second, tool: "execute", arguments: `{"sql":"SELECT 2"}`, reply: success}
	for sql, want := range map[string]string{"SELECT 1": "0:backup 1:shop", "DELETE FROM t": "0:backup 1:backup"} {
		if got := play(t, t.TempDir(), 0, step{tool: "execute", arguments: `{"sql":"` + sql + `"}`, reply: refused}, next); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestAGuessedReadReturnsToThePrimary(t *testing.T) {
	const follows, returns = "0:backup 1:backup", "0:backup 1:shop"
	for name, c := range map[string]struct {
		arguments   string
		undelivered bool
		after       time.Duration
		want        string
	}{
		"answered":            {`{"n":1}`, false, time.Minute, returns},
		"with the same key":   {`{"n":1,"idempotency_key":"a"}`, false, time.Minute, follows},
		"unseen":              {`{"n":1}`, true, time.Minute, follows},
		"unseen and long ago": {`{"n":1}`, true, time.Hour, returns},
	} {
		first := step{tool: "get_ticket", arguments: c.arguments, reply: refused, undelivered: c.undelivered}
		if got := play(t, t.TempDir(), time.Second, first, step{at: c.after, tool: first.tool, arguments: c.arguments, reply: success}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALostWriteIsKnownAfterManyOthers(t *testing.T) {
	var steps []step
	for i := range maxEndedTries + 2 {
		steps = append(steps, step{at: time.Duration(i), tool: "book", arguments: fmt.Sprintf(`{"seat":%d}`, i), reply: lost})
	}
	retry := step{at: time.Second, tool: "book", arguments: `{"seat":0}`, reply: refused}
	if got := play(t, t.TempDir(), 0, append(steps, retry)...); strings.Contains(got, "backup") {
		t.Error("the retry went to the secondary")
	}
}

func TestStoredTriesHoldNoSecret(t *testing.T) {
	dir := t.TempDir()
	play(t, dir, 0, step{tool: "create_user", arguments: retries["secret"][1], reply: lost})
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	holds := func(text string) bool {
		return slices.ContainsFunc(files, func(file string) bool {
			content, _ := os.ReadFile(file)
			return strings.Contains(string(content), text)
		})
	}
	if !holds("New hire") || holds("hunter2") {
		t.Errorf("the note is stored: %v; the password is: %v", holds("New hire"), holds("hunter2"))
	}
}

func TestTriesAreReadInTheirOwnFormatOnly(t *testing.T) {
	const version1 = `{"v":1,"tries":[{"id":"A","side":"primary","ended":true,"tool":"book","write":true,` +
		`"key":"6da8eca1dbbd1b6ff4a0b6c4e8a1c4e1","fingerprint":"other","arguments":"{\"seat\":1}"}]}`
	for stored, want := range map[string]string{version1: "1:backup", `{"v":2}`: ""} {
		dir := t.TempDir()
		run, err := ledger.Open(dir, ledger.Options{})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = run.Update(`fallback "shop" tries`, func([]byte) []byte { return []byte(stored) })
		_ = run.Close()
		retry, other := step{tool: "book", arguments: `{"seat":1}`, reply: refused}, step{at: time.Second, tool: "book", arguments: `{"seat":2}`, reply: refused}
		if got := play(t, dir, 0, retry, other); got != want {
			t.Errorf("after %s: got %q, want %q", stored, got, want)
		}
	}
}
