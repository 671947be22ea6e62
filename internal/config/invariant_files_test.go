package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInvariantsOfARC(t *testing.T) {
	const spec = `{"id": "P", "statement": "s", "category": "conservation", "check": "sum(e.delta.n for e in effects) <= order.total", "severity": "high",
		"source": [], "approved_by": "", "applies_when": null, "evaluator": "expression", "status": "active", "downgrade_history": [], "track_record": {"triaged": 0}}`
	const active = "P true false sum([e.delta.n for e in effects]) <= state.order.total;"
	for _, c := range []struct{ invariants, file, want string }{
		{"[arc.json]", "[" + spec + "]", active},
		{"arc.json", spec, active},
		{"[" + spec + "]", "", active},
		{"[{id: mine, category: safety, check: 'len(effects)'}]", "", "mine true false len(effects);"},
		{"[arc.json, {id: mine, check: 'True'}]", "invariants:\n- " + spec, active + "mine true false True;"},
		{"arc.json", strings.Replace(spec, `"active"`, `"quarantined"`, 1), "P true true "},
		{"arc.json", strings.Replace(spec, `"active"`, `"deprecated"`, 1), "P false "},
		{"arc.json", `[{"candidate_id": "M", "check_expr": "raise Bad(", "status": "pending", "metadata": {"filename": "a.py"}}]`, "M false "},
		{"arc.json", strings.Replace(spec, `"s"`, `"\ud83d\udcb8"`, 1), active},
		{"arc.json", "", "the file is empty"},
		{"arc.json", "[]", "<nil>"},
		{"arc.json", "\n- {id: Q, check: 'customer.active'}", `toolfault.yaml:2: arc.json:2: invariant "Q": unknown name "customer"`},
		{"[arc.json, arc.json]", spec, `duplicate invariant id "P"`},
		{"absent.json", "", "can't read"},
	} {
		dir := t.TempDir()
		for name, text := range map[string]string{"arc.json": c.file, "toolfault.yaml": "probes: {order: {command: [cat, order.json]}}\ninvariants: " + c.invariants} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		cfg, err := Load(filepath.Join(dir, "toolfault.yaml"))
		got := fmt.Sprint(err)
		for i := 0; err == nil && i < len(cfg.Invariants); i++ {
			inv := cfg.Invariants[i]
			got += fmt.Sprintf("%s %v %v %s;", inv.ID, inv.Active(), inv.Warning, inv.Check)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %s:\n got %s\nwant %s", c.invariants, c.file, got, c.want)
		}
	}
}
