package discover

import (
	"sync"
	"testing"
)

func TestNames(t *testing.T) {
	catalog := NewCatalog(nil)
	for _, name := range []string{
		"get_weather", "list-issues", "searchFlights", "GetUser", "GET_USER", "getHTTPStatus", "search", "read_text_file",
		"get_order", "list_commits", "issues.list", "crm/get_customer", "mcp__files__read_file",
		"github_list_issues", "slack_get_channel_history", "s3_list_buckets",
	} {
		if tool, _ := catalog.Tool(name); tool.Write || tool.DeclaredRead || catalog.Basis(name) != ByName {
			t.Errorf("%q should be a read by name alone: %+v", name, tool)
		}
	}
	for _, name := range []string{
		"", "_", "get.", "book_flight", "get_or_create_customer", "getOrCreateUser", "list_and_delete", "find_replace",
		"getaway", "listen", "readme_update", "list_add", "mailing_list_subscribe", "mark_read", "query", "check_out",
		"rebuild_search_index", "rank_search_results", "shuffle_list_items", "archive_list_cards", "delete.list",
		"list.clear", "git_fetch", "getURLThenDelete", "list_item_for_sale", "予約",
	} {
		if tool, _ := catalog.Tool(name); !tool.Write || catalog.Basis(name) != ByDefault {
			t.Errorf("%q should be a write by default", name)
		}
	}
}

func TestConfigOutranksAnnotationsWhichOutrankNames(t *testing.T) {
	catalog := NewCatalog(map[string]Override{
		"get_a": {Write: new(true), Idempotent: new(false), IdempotencyKey: "key", ReadBack: "get_b"},
		"send":  {Write: new(false)},
	})
	catalog.Learn([]byte(`{"tools":[
		{"name":"get_a","annotations":{"readOnlyHint":true,"idempotentHint":true}},
		{"name":"get_b","annotations":{"readOnlyHint":false,"idempotentHint":true}},
		{"name":"get_c","annotations":{"destructiveHint":true}},
		{"name":"tree","annotations":{"readOnlyHint":true}},
		{"name":"quoted","annotations":{"readOnlyHint":"true"}}, 7, {}]}`))
	type facts struct {
		write, declaredRead, idempotent, listed bool
		basis                                   Basis
	}
	for name, want := range map[string]facts{
		"get_a":  {write: true, listed: true, basis: ByConfig},
		"get_b":  {write: true, idempotent: true, listed: true, basis: ByAnnotation},
		"get_c":  {write: true, listed: true, basis: ByAnnotation},
		"tree":   {declaredRead: true, listed: true, basis: ByAnnotation},
		"quoted": {write: true, listed: true, basis: ByDefault},
		"send":   {declaredRead: true, basis: ByConfig},
	} {
		tool, listed := catalog.Tool(name)
		if got := (facts{tool.Write, tool.DeclaredRead, tool.Idempotent, listed, catalog.Basis(name)}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if tool, _ := catalog.Tool("get_a"); tool.IdempotencyKey != "key" || tool.ReadBack != "get_b" {
		t.Errorf("the override is lost: %+v", tool)
	}
}

func TestPagesAddUpAndAreCopied(t *testing.T) {
	catalog := NewCatalog(nil)
	var learners sync.WaitGroup
	for _, text := range []string{
		`{"tools":[{"name":"a","inputSchema":{"type":"object"},"outputSchema":null}]}`,
		`{"tools":[{"name":"b","annotations":{"readOnlyHint":true}}]}`,
		`{"tools":[{"name":`, `null`, ``,
	} {
		learners.Go(func() {
			page := []byte(text)
			catalog.Learn(page)
			clear(page)
			catalog.Tool("a")
		})
	}
	learners.Wait()
	catalog.Learn([]byte(`{"tools":[{"name":"b"}]}`))
	if a, _ := catalog.Tool("a"); string(a.InputSchema) != `{"type":"object"}` || a.OutputSchema != nil {
		t.Errorf("a = %+v", a)
	}
	if b, listed := catalog.Tool("b"); !listed || !b.Write {
		t.Errorf("the later listing should replace b: %+v", b)
	}
}

func BenchmarkTool(b *testing.B) {
	catalog := NewCatalog(nil)
	catalog.Learn([]byte(`{"tools":[{"name":"github_list_issues"}]}`))
	for label, name := range map[string]string{"listed": "github_list_issues", "unlisted": "github_list_branches"} {
		b.Run(label, func(b *testing.B) {
			for b.Loop() {
				catalog.Tool(name)
			}
		})
	}
}

func TestADeclaredReadBackIsARead(t *testing.T) {
	catalog := NewCatalog(map[string]Override{"checkout": {ReadBack: "my_orders"}})
	if tool, _ := catalog.Tool("my_orders"); tool.Write || tool.DeclaredRead {
		t.Errorf("got %+v, want a read that is not to be resent", tool)
	}
}
