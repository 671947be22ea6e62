package intent

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func textReply(text string) Reply {
	return Reply{Result: fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, rawjson.Quote(text))}
}

func TestErrorsInsideASuccess(t *testing.T) {
	const arguments = `{"title":"Error: export timed out","state":"failed"}`
	write := call.Tool{Name: "create_ticket", Write: true}
	for want, texts := range map[call.Effect][]string{
		call.Failed: {
			`{"success":false}`, `{"ok":false,"error":"channel_not_found"}`, `{"error":{"code":7,"message":"no access"}}`, `{"status":"error","message":"no"}`,
			`{"status":403,"body":"no"}`, `{"errors":[{"message":"no"}],"data":null}`, "Error: no access", "❌ Failed to create the ticket", "Database error: locked",
			"Error creating ticket: quota", "ValueError: bad date", "Permission denied", "Ticket not found.", "[ERROR] no", "Fehler: kein Zugriff", "创建失败：没有权限",
			`{'success': False, 'error': "can't"}`, `{"result":{"success":false}}`, `{"result":false,"reason":"unplugged"}`, `{"result":"Error: no access"}`,
			"Processed 1 record:\n- Successful: 0\n- Failed: 1", "0 succeeded, 2 failed", `{"successes":[],"failures":[{"to":"a"}]}`, `{"succeeded":0,"failed":2}`,
			`{"data":{"createCode":{"code":null,"userErrors":[{"message":"taken"}]}}}`,
		},
		call.Unknown: {
			`{"id":7,"errors":["the label was not set"]}`, `{"status":502}`, `{"success":false,"error":"timeout"}`, `{"exit_code":1,"stdout":"a"}`,
			"Error: Request timed out", "Error: " + strings.Repeat("line\n", 300),
		},
		call.Committed: {
			`{"success":true,"error":null}`, `{"id":7,"errors":[]}`, `{"id":7,"state":"failed"}`, `{"exit_code":0}`, `{"id":7,"job":{"ok":false}}`, `[{"error":"a"}]`,
			"Error: export timed out was filed as #7", "Error report created", "3 imported, 0 failed", "Marked as failed.", "Created ticket: Error in export", "",
			`{'success': True, 'error': None}`, `{"result":{"id":7}}`, `{"result":""}`, `{"result":false}`,
		},
	} {
		for _, text := range texts {
			if got := EffectOf(write, []byte(arguments), textReply(text), call.Committed); got != want {
				t.Errorf("%.60q is %s, want %s", text, got, want)
			}
		}
	}
	wrapped := Reply{Result: []byte(`{"content":[],"structuredContent":{"success":false}}`)}
	if got := EffectOf(write, nil, wrapped, call.Committed); got != call.Failed {
		t.Errorf("structured content gives %s", got)
	}
}

func TestAShellsExitCode(t *testing.T) {
	for _, c := range []struct {
		command, reply string
		want           call.Effect
	}{
		{"systemctl restart web", "exit code: 1\nstderr: Job for web.service failed", call.Failed},
		{"git push", "rejected\n[Process exited with code 128]", call.Failed},
		{"touch a && rm b", "rm: no b\nExit code: 1", call.Unknown},
		{"npm publish", "npm error code E403", call.Unknown},
		{"git push", `{"stdout":"","stderr":"rejected","exit_code":1}`, call.Failed},
		{"touch a", "Exit code: 0", call.Committed},
	} {
		arguments := fmt.Appendf(nil, `{"command":%q}`, c.command)
		if got := EffectOf(call.Tool{Name: "run_command", Write: true}, arguments, textReply(c.reply), call.Committed); got != c.want {
			t.Errorf("%q after %s is %s, want %s", c.reply, c.command, got, c.want)
		}
	}
}

func TestWhatAReadReturnsIsData(t *testing.T) {
	for text, want := range map[string]call.Effect{
		"Error: disk full\nat 10:02":                  call.Committed,
		`{"job":7,"success":false,"error":"no disk"}`: call.Committed,
		`{"ok":false}`:                      call.Committed,
		`{"ok":false,"error":"not_authed"}`: call.Failed,
	} {
		if got := EffectOf(call.Tool{Name: "read_log"}, nil, textReply(text), call.Committed); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestTimeoutsInsideAnError(t *testing.T) {
	for want, texts := range map[call.Effect][]string{
		call.Unknown: {
			"Request timed out", "Timeout", "timeout of 5000ms exceeded", "context deadline exceeded", "httpx.ReadTimeout", "read ECONNRESET", "socket hang up",
			"504 Gateway Time-out", "Request failed with status code 502", "请求超时",
		},
		call.Failed: {"timeout must be positive", `Unknown argument "timeout"`, "connection refused", "No such order", "Command failed: ./deploy --on timeout after 5"},
	} {
		for _, text := range texts {
			if got := EffectOf(call.Tool{Name: "run", Write: true}, []byte(`{"command":"./deploy --on timeout after 5"}`), textReply(text), call.Failed); got != want {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}

func TestPatternsOutrankTheGuess(t *testing.T) {
	tool := call.Tool{Name: "submit", Write: true, Rules: &call.Rules{
		TimeoutWhen: []call.Pattern{{"": regexp.MustCompile("^Still working")}},
		ErrorWhen:   []call.Pattern{{"result.rc": regexp.MustCompile("^[1-9]")}, {"": regexp.MustCompile("timed out in the queue")}},
		SuccessWhen: []call.Pattern{{"": regexp.MustCompile("^Error: logged")}},
	}}
	for text, want := range map[string]call.Effect{
		"Still working": call.Unknown, `{"result":{"rc":4}}`: call.Failed, `{"result":{"rc":0}}`: call.Committed,
		"Error: timed out in the queue": call.Failed, "Error: logged": call.Committed, "Error: no access": call.Failed,
	} {
		if got := EffectOf(tool, nil, textReply(text), call.Committed); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
