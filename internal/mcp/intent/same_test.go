package intent

import (
	"slices"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
)

func after(prompt string) Context {
	terms := slices.Collect(Terms(prompt))
	return Context{HasPrompt: prompt != "", Time: time.Unix(1_800_000_000, 0), Given: func(term string) bool { return slices.Contains(terms, term) }}
}

const uuidA, uuidB = "0b0e7a52-6c1f-4a55-9d0e-3f1a2b4c5d6e", "7c9e6679-7425-40de-944b-e07fc1f90ae7"

type twoCalls struct{ first, second, prompt string }

func (c twoCalls) describe() (first, second Action) {
	return describe(c.first, after(c.prompt)), describe(c.second, after(c.prompt))
}

func TestSameWrite(t *testing.T) {
	refund := sql("INSERT INTO refunds (id, cents) VALUES (4, 5900)")
	mail := `send_email {"to":"ana@x.example","subject":"Refund","body":"Your refund was sent today."}`
	for want, pairs := range map[Answer][]twoCalls{
		Yes: {
			{refund, sql("insert into  refunds(id,cents)\nvalues (4,5900);"), ""},
			{refund, sql(`BEGIN; INSERT INTO public."refunds" (cents, id, at) VALUES ('5900.00', 4, NOW()) RETURNING id; COMMIT`), ""},
			{refund, sql("INSERT INTO refunds VALUES (4, 5900)"), ""},
			{refund, sql("INSERT INTO refunds (id, cents) VALUES (3, 100), (4, 5900)"), ""},
			{sql("UPDATE stock SET n = n + 25 WHERE sku = 'A' AND shop = 2"), sql("update stock set n=25.0+n where shop=2 and sku='A'"), ""},
			{sql("INSERT INTO credits (who, amount, reason) VALUES (2, 50, 'Goodwill')"), sql("INSERT INTO credits (who, amount, reason) VALUES (2, 50, 'Late parcel')"), ""},
			{shell("echo 'a=1' >> /srv/app/.env"), shell(`cd /srv && printf 'a=1\n' | tee -a app/.env && cat app/.env`), ""},
			{shell("git commit -am 'Fix the tax rate'"), shell(`git add -A && git commit -m "fix: tax rate"`), ""},
			{shell(`curl -X POST https://x.example/o -d '{"sku":"A","n":2}'`), shell(`curl --json '{"n": 2, "sku": "A"}' https://x.example/o/`), ""},
			{mail, `send_email {"to":"ana@x.example","subject":"Refund","body":"Your refund was just sent today."}`, ""},
			{mail, `send_email {"to":["Ana <ANA@x.example>"],"subject":"Your refund","body":"We have paid the money back.","html":false}`, ""},
			{mail, `gmail_send_email {"recipient":"ana@x.example","subject":"Refund","text":"Your refund was sent today."}`, ""},
			{`post {"channel":"#ops","text":"Release 2.1 is live"}`, `post {"channel":"ops","text":"We shipped the 2.1 release"}`, "Tell ops that release 2.1 is out"},
			{`post {"channel":"C1","text":"明日の朝会は十時に変更です"}`, `post {"channel":"C1","text":"明日の朝会は十時に変更になりました"}`, ""},
			{`book {"start":"2027-01-12T14:00:00+01:00","guests":["a","b"]}`, `book {"start":"2027-01-12 13:00Z","guests":["b","a"]}`, ""},
			{`sms {"to":"+1 (555) 010-2000","amount":"$1,200.00"}`, `sms {"to":"+15550102000","amount":1200}`, ""},
			{`charge {"cents":5,"ts":1800000000123,"ref":"req-` + uuidA + `"}`, `charge {"cents":5,"ts":1800000002456,"ref":"req-` + uuidB + `"}`, ""},
			{sql("UPDATE `t` SET `n` = `n` + 1 WHERE `id` = 2 LIMIT 1"), sql("UPDATE t SET n = n + 1 WHERE id = 2"), ""},
			{`add_worklog {"issue":"A-1","spent":"1h 30m","day":"Friday"}`, `add_worklog {"issue":"A-1","spent":"90m","day":"2027-01-15"}`, ""},
			{`place_order {"symbol":"X","client_order_id":"x-001"}`, `place_order {"symbol":"X","client_order_id":"x-002"}`, "Buy X"},
			{`charge {"cents":5,"request_id":"r1"}`, `charge {"cents":5,"request_id":"r2"}`, ""},
			{`sms {"to":"+15550101","text":"See you at 3pm tomorrow"}`, `sms {"to":"+1 555-0101","text":"Reminder: see you tomorrow at 15:00"}`, ""},
			{`book {"day":"2027-01-15","time":"19:30"}`, `book {"day":"2027-01-15","time":"7:30 pm"}`, ""},
			{`log_hours {"project":"a","hours":1.25}`, `log_hours {"project":"a","hours":"1:15"}`, ""},
			{`add_task {"content":"Pay rent","due":"next Monday"}`, `add_task {"content":"Pay rent","due":"2027-01-18"}`, ""},
			{`add_row {"sheet":"a","cells":{"n":"Ana"}}`, `add_rows {"sheet":"a","rows":[{"cells":{"n":"Ana"}}]}`, ""},
			{`add_case_comment {"case":7,"text":"It ships today"}`, `update_case {"case":7,"state":"open","comment":{"body":"It ships today"}}`, ""},
			{`create_bug {"title":"Login fails in Safari","body":"Since 2.1"}`, `create_bug {"title":"Login broken since 2.1","body":"It fails in Safari"}`, "File that login fails in Safari since 2.1"},
			{`graphql {"query":"mutation { addNote(id: 7, text: \"Hi\") { id } }"}`, `graphql {"query":"mutation N($i: Int!, $t: String) { n: addNote(text: $t, id: $i) { at } }","variables":{"i":7,"t":"Hi"}}`, ""},
			{`charge {"cents":5,"idempotency_key":"order-771-1"}`, `charge {"cents":5,"idempotency_key":"order-771-2"}`, "Charge order 771 for 1 or 2 seats"},
		},
		Maybe: {
			{`comment {"issue":4,"body":"Looking into it"}`, `comment {"issue":4,"body":"We will investigate"}`, ""},
			{`post {"text":"The planned outage will last 90 minutes for every customer"}`, `post {"text":"The planned outage will last 1.5 hours for every customer"}`, "Announce the 90 minute outage"},
			{`charge {"cents":60,"note":"Part 1 of 2"}`, `charge {"cents":60,"note":"Part 2 of 2"}`, "Take it as two charges"},
			{`insert {"object_name":"Task","subject":"Renewal call with Dagny Ruel"}`, `insert {"object_name":"Task","subject":"Renewal call with Piet Ruel"}`, "Log a renewal call with Dagny Ruel and with Piet Ruel"},
			{`invite {"emails":["a@x.example","b@x.example"]}`, `invite {"emails":["b@x.example","c@x.example"]}`, ""},
		},
		No: {
			{refund, sql("INSERT INTO refunds (id, cents) VALUES (5, 5900)"), ""},
			{refund, sql("INSERT INTO audit (id, cents) VALUES (4, 5900)"), ""},
			{sql("UPDATE t SET a = 1 WHERE id = 1"), sql("UPDATE t SET b = 1 WHERE id = 2"), ""},
			{shell("mkdir -p out && echo a >> out/a"), shell("mkdir -p out && echo a >> out/b"), ""},
			{mail, `send_email {"to":"ben@x.example","subject":"Refund","body":"Your refund was sent today."}`, ""},
			{`post {"channel":"C1","text":"Invoice 1001 is overdue"}`, `post {"channel":"C1","text":"Invoice 1002 is overdue"}`, ""},
			{`add_task {"title":"Buy oat milk"}`, `add_task {"title":"Buy oat flakes"}`, "Remind me to buy oat milk and oat flakes"},
			{`create_issue {"repo":"a","title":"Add dark mode"}`, `create_issue {"repo":"a","title":"Document webhooks"}`, ""},
			{`append_rows {"values":[["Depot","Harlow",42]]}`, `append_rows {"values":[["Harlow","Depot",42]]}`, ""},
			{`refund {"cents":5,"dry_run":true}`, `refund {"cents":5}`, ""},
			{`approve_request {"request_id":"REQ-1"}`, `approve_request {"request_id":"REQ-2"}`, ""},
			{`approve {"request_id":"REQ-1","note":"fine"}`, `approve {"request_id":"REQ-2","note":"fine"}`, ""},
			{`update_ticket {"id":1,"title":"Crash"}`, `update_ticket {"id":1,"owner":"ana"}`, ""},
			{`refund {"cents":5,"order":"` + uuidA + `"}`, `refund {"cents":5,"order":"` + uuidB + `"}`, uuidA + " " + uuidB},
			{`add_box {"at":[0,0]}`, `add_box {"at":[2,0]}`, ""},
			{`orders {"action":"create","id":1}`, `orders {"action":"cancel","id":1}`, ""},
			{`charge {"cents":5,"idempotency_key":"order-771"}`, `charge {"cents":5,"idempotency_key":"order-772"}`, "Charge orders 771 and 772"},
			{`graphql {"query":"mutation { addNote(id: 7) { id } }"}`, `graphql {"query":"mutation { addNote(id: 8) { id } }"}`, ""},
			{`sms {"to":"a","text":"Your visit is at 3pm"}`, `sms {"to":"a","text":"Your visit is at 4pm"}`, ""},
			{`book {"time":"7:30"}`, `book {"time":"7:30 pm"}`, ""},
			{`charge {"id":9007199254740993}`, `charge {"id":9007199254740992}`, ""},
		},
	} {
		for _, p := range pairs {
			if got := Compare(p.describe()).Same; got != want {
				t.Errorf("%s\n%s\nare the same: %v, want %v", p.first, p.second, got, want)
			}
		}
	}
}

func TestIdentityOutranksTheGuess(t *testing.T) {
	tool := call.Tool{Name: "comment", Write: true, Rules: &call.Rules{Identity: []string{"issue", "meta.kind"}}}
	first := Describe(tool, []byte(`{"issue":4,"meta":{"kind":"a"},"body":"Step 1"}`), Context{})
	for arguments, want := range map[string]Answer{
		`{"issue":"4","meta":{"kind":"A"},"body":"Step 2"}`: Yes,
		`{"issue":4,"meta":{"kind":"b"},"body":"Step 1"}`:   No,
	} {
		if got := Compare(first, Describe(tool, []byte(arguments), Context{})).Same; got != want {
			t.Errorf("%s: got %v, want %v", arguments, got, want)
		}
	}
}

func TestHarmlessRepeats(t *testing.T) {
	for want, calls := range map[Answer][]string{
		Yes: {
			sql("UPDATE t SET a = 1 WHERE id = 2"), sql("DELETE FROM t WHERE id = 2"), sql("INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING"),
			sql("CREATE TABLE IF NOT EXISTS t (a int)"), shell("mkdir -p a && echo b > a/b"), shell("git push"), `http {"method":"PUT","url":"/a"}`,
		},
		Maybe: {`write_file {"path":"a","content":"b"}`, `create_directory {"path":"a"}`, `close_issue {"number":1}`, `select_seat {"seat":"1A"}`,
			shell("grep -q a b || echo a >> b"), `graphql {"query":"mutation { setName(id: 1, name: \"a\") { id } }"}`, `put_content {"filepath":"a.md","content":"b"}`,
			`like_post {"id":5}`, `git_add {"files":["a"]}`, `submit_week {"week":45}`, `browser_type {"ref":"e5","text":"a"}`,
		},
		No: {
			sql("UPDATE t SET a = a - 1"), sql("INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET n = t.n + 1"), shell("mkdir -p a && echo b >> a/b"),
			`write_file {"path":"a","mode":"append"}`, `update_stock {"sku":"a","delta":5}`, `save_note {"text":"a"}`, `edit_file {"path":"a","old":"# Log","new":"# Log\n- b"}`, `dispense {"slot":1,"qty":2}`,
			`log_workout {"km":5}`, shell("mail -s Hi ana@x.example < a.txt"),
		},
	} {
		for _, line := range calls {
			if got := describe(line, Context{}).Harmless(); got != want {
				t.Errorf("%s: harmless is %v, want %v", line, got, want)
			}
		}
	}
}

func TestMakesGood(t *testing.T) {
	for want, pairs := range map[bool][]twoCalls{
		true: {
			{`edit_file {"path":"/p/a.js","edits":[{"old":"x","new":"y"}]}`, `write_file {"path":"/p/a.js","content":"let y"}`, ""},
			{shell("sed -i s/1/2/ app.json"), shell("jq '.v=2' app.json > t && mv t app.json"), ""},
			{shell("rm /p/a.log"), `delete_file {"path":"/p/a.log"}`, ""},
			{`close_issue {"number":7}`, `update_issue {"number":7,"state":"closed"}`, ""},
			{`share_file {"file_id":26,"permission":"read"}`, `share_file {"file_id":26,"permission":"r"}`, ""},
			{`forward {"email_id":"12345678","to":"ana"}`, `forward {"email_id":"259","to":"ana"}`, "Forward the last mail to Ana"},
			{`insert_row {"table":"orders","name":"Acme Tools"}`, sql("INSERT INTO orders (name) VALUES ('Acme Tools')"), ""},
		},
		false: {
			{`approve_request {"request_id":"REQ-1"}`, `approve_request {"request_id":"REQ-2"}`, ""},
			{`approve_request {"request_id":"REQ-1"}`, `approve_request {"request_id":"REQ-2"}`, "Approve REQ-1 and REQ-2"},
			{`add_comment {"number":7,"body":"Fixed in 1.4"}`, `update_issue {"number":7,"state":"closed"}`, ""},
			{`close_issue {"number":7}`, `add_comment {"number":7,"body":"Could not do it"}`, ""},
			{`edit_file {"path":"/p/a.js"}`, `write_file {"path":"/p/b.js"}`, ""},
			{`delete_note {"name":"Launch date"}`, `add_note {"name":"Launch date"}`, ""},
			{`refund_order {"order_id":"A1"}`, `cancel_order {"order_id":"A1"}`, ""},
			{shell("git push origin main"), shell("git commit -m main"), ""},
			{`merge_pull_request {"owner":"acme","repo":"shop","number":7}`, `add_comment {"owner":"acme","repo":"shop","number":7,"body":"Thanks"}`, ""},
			{`send_email {"to":"ana@a.example","body":"I accept the quote"}`, `draft_email {"to":"ana@a.example","body":"I accept the quote"}`, ""},
		},
	} {
		for _, p := range pairs {
			if failed, later := p.describe(); MakesGood(failed, later, true) != want {
				t.Errorf("%s\nis made good by %s: want %v", p.first, p.second, want)
			}
		}
	}
}

func TestSwitchesAndTargetsAreNoKeys(t *testing.T) {
	for line, want := range map[string]string{
		`send_email {"dedupe":false}`:                          "",
		`send_email {"idempotent":"true","dedupe_window":60}`:  "",
		`send_email {"dedupe":true,"dedupe_key":"k"}`:          `"k"`,
		`approve_request {"request_id":"REQ-1"}`:               "",
		`approve_request {"request_id":1,"idempotency_key":2}`: "2",
		`create_request {"request_id":"r","title":"a"}`:        `"r"`,
		`cancel_order {"request_id":"r","order_id":1}`:         `"r"`,
	} {
		if got := describe(line, Context{}).Key; got != want {
			t.Errorf("%s: the key is %s, want %s", line, got, want)
		}
	}
}
