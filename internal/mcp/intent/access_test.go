package intent

import (
	"regexp"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// describe reads a call such as `send_email {"to":"a@x.example"}` to a tool with no annotations.
func describe(line string, context Context) Action {
	name, arguments, _ := strings.Cut(line, " ")
	tool := ForCall(call.Tool{Name: name, Write: !NameReads(name)}, []byte(arguments))
	return Describe(tool, []byte(arguments), context)
}

func sql(statement string) string { return `query {"sql":` + string(rawjson.Quote(statement)) + `}` }

func shell(script string) string {
	return `run_command {"command":` + string(rawjson.Quote(script)) + `}`
}

func TestWritesOrReads(t *testing.T) {
	for want, calls := range map[Answer][]string{
		No: {
			sql("SELECT * FROM refunds"), sql("  -- all\n select 'delete from x' ;"), sql("WITH a AS (SELECT 1) SELECT * FROM a"), sql("EXPLAIN DELETE FROM t"),
			sql("SHOW TABLES"), sql("PRAGMA table_info(t)"), sql("BEGIN; SELECT replace(a, 'b', 'c'), t.update FROM t FOR UPDATE; COMMIT"),
			sql("SELECT generate_series(1, 3), date_add(d, 1)"), sql("MATCH (n) RETURN n"), `execute_sql {"query":"SELECT 1"}`, `graphql {"query":"{ viewer { login } }"}`,
			shell("grep -rn 'rm -rf' . | sort | uniq -c > /dev/null 2>&1"), shell("cd app && git -C . status; git log -3; git branch -a"), shell("sudo -n cat a"),
			shell("find . -name '*.go' -exec wc -l {} +"), shell("sed -n 1,5p a"), shell("npm test"), shell("go test ./..."), shell("python -m pytest -q"),
			shell("curl -s https://x.example/a"), shell(`psql shop -c "SELECT 1"`), shell("kubectl -n prod get pods"), shell("for f in *; do echo $(wc -l $f); done"),
			shell("bash -lc 'ls | head'"), shell("aws ec2 describe-instances"), shell("git stash list"), `exec {"command":"ls","args":["-l"]}`, `exec {"command":["git","diff"]}`,
			`kubectl {"command":"logs web"}`, `git_tag {"mode":"list"}`, `manage_orders {"action":"get_status"}`, `order {"action":"status"}`,
			`http_request {"method":"GET","url":"/a"}`, `issue_read {"method":"get_comments"}`,
			`issue__comment_list {}`, `pods_list {}`, `web_search {}`, `order_get {}`, `search_docs {"query":"delete from calendar"}`,
		},
		Maybe: {shell("./nightly.sh"), shell("python -c 'print(1)'"), shell("if then"), `geocode_address {}`, `query {"query":"what sold best"}`, sql("CALL nightly()")},
		Yes: {
			sql("insert into t values (1)"), sql("SELECT 1; DROP TABLE t"), sql("WITH a AS (DELETE FROM t RETURNING *) SELECT * FROM a"), sql("SELECT * INTO b FROM a"),
			sql("SELECT create_order(7)"), sql("EXPLAIN ANALYZE UPDATE t SET a = 1"), sql("MATCH (n) DELETE n"), `read_query {"query":"DELETE FROM t"}`, `graphql {"query":"mutation { a }"}`,
			shell("grep a b > c"), shell("ls && rm a"), shell("echo $(touch a)"), shell("sed -i s/a/b/ c"), shell("find . -delete"), shell("ls | xargs rm"), shell("cat a | tee b"),
			shell("git branch new"), shell("git commit -m list"), shell("curl -d a=1 https://x.example"), shell("python send_invoices.py"), shell("sqlite3 a.db 'DELETE FROM t'"),
			`git_tag {"mode":"create"}`, `fetch {"method":"POST","url":"/orders"}`, `save_query {"sql":"SELECT 1"}`, `create_webhook {"method":"GET"}`,
			`schedule_job {"command":"ls"}`, `export_data {"mode":"view"}`, `pay {"method":"card"}`, `liquidate_position {}`, `create_shopping_list {}`,
		},
	} {
		for _, line := range calls {
			if got := describe(line, Context{}).Writes; got != want {
				t.Errorf("%s: writes is %v, want %v", line, got, want)
			}
		}
	}
}

func TestOnlyTheConfigOrTheServerDeclaresARead(t *testing.T) {
	const query, insert = `{"sql":"SELECT audit()"}`, `{"sql":"INSERT INTO t VALUES (1)"}`
	when := func(expression string) []call.Pattern { return []call.Pattern{{"sql": regexp.MustCompile(expression)}} }
	for name, tc := range map[string]struct {
		tool            call.Tool
		arguments       string
		write, declared bool
	}{
		"a guess":             {call.Tool{Write: true}, query, false, false},
		"readOnlyHint":        {call.Tool{DeclaredRead: true}, insert, false, true},
		"write: true":         {call.Tool{Write: true, Rules: &call.Rules{Write: new(true)}}, query, true, false},
		"read_when":           {call.Tool{Write: true, Rules: &call.Rules{Write: new(true), ReadWhen: when("^SELECT")}}, query, false, true},
		"write_when is first": {call.Tool{DeclaredRead: true, Rules: &call.Rules{ReadWhen: when("^SELECT"), WriteWhen: when("audit")}}, query, true, false},
		"no pattern holds":    {call.Tool{Write: true, Rules: &call.Rules{ReadWhen: when("^SELECT")}}, insert, true, false},
	} {
		tc.tool.Name = "query"
		if got := ForCall(tc.tool, []byte(tc.arguments)); got.Write != tc.write || got.DeclaredRead != tc.declared {
			t.Errorf("%s: write %v, declared read %v", name, got.Write, got.DeclaredRead)
		}
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add("INSERT INTO a.\"b\" (c, d) VALUES (1, 'it''s'), ($$x$$, now()) ON CONFLICT DO UPDATE SET c = c + 1", "UPDATE t SET a = a + 1 WHERE id IN (1, 2)")
	f.Add("cat <<EOF | sudo tee -a x\n$(date)\nEOF", "curl -XPOST -d '{\"a\":1}' http://x.example && ssh h 'rm a'")
	f.Add("DELETE FROM (", `{"to":["a"],"request_id":1,"action":""}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, as := range []func(string) string{sql, shell, func(arguments string) string { return "send " + arguments }} {
			first, second := describe(as(a), Context{}), describe(as(b), Context{})
			MakesGood(first, second, true)
			Compare(first, second)
			if len(first.Changes) > 0 && Compare(first, first).Same != Yes {
				t.Errorf("%s is not the same as itself", as(a))
			}
		}
	})
}
