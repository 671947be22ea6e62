package invariant

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// Each verdict is the one that ARC's own evaluator gives for these two refunds.
func TestChecksOfARC(t *testing.T) {
	refund := func(seq int, arguments string) ledger.Record {
		return ledger.Record{Seq: seq, Tool: "issue_refund", Write: new(true), Arguments: json.RawMessage(arguments), Effect: call.Committed, Shown: &ledger.Message{Result: json.RawMessage(`{}`)}}
	}
	world := NewWorld(evidence.New(evidence.Evidence{
		Records: []ledger.Record{refund(1, `{"order_id":7,"amount":30,"idempotency_key":"k"}`), refund(2, `{"order_id":7,"amount":40}`)},
		State:   map[string]json.RawMessage{"order": json.RawMessage(`{"total":50,"order":1}`)},
	}), "")
	for check, want := range map[string]bool{
		"sum(e.delta.amount for e in effects if e.type == 'issue_refund') <= order.total": false,
		"max([abs(e.delta.amount) for e in effects]) <= context.order.total":              true,
		"all(0 < e.delta.amount <= 1_000 for e in effects)":                               true,
		"not 0 < len(effects) < 2":                                            true,
		"1 < 2 < 3 < 3 or False":                                              false,
		"len({e.resource for e in effects}) == len(effects)":                  false,
		"all(e.resource in {'order:7', 'a is (b for c)'} for e in effects)":   true,
		"effects[0].idempotency_key == 'k' and effects[1].idem_key is None":   true,
		"all(e.idempotency_key is not None for e in effects)  # each has one": false,
		"effects[0].step_id < effects[1].step_id and order.order == 1":        true,
		"all(order.type for order in effects)":                                true,
		"{e.type: 1 for e in effects}":                                        true,
		"[e for e in effects\n if e.delta.amount > 99]":                       false,
	} {
		translated := FromARC(check, []string{"order"})
		if got, err := world.Holds(translated); got != want || err != nil {
			t.Errorf("%s, as %s: got %v and %v", check, translated, got, err)
		}
	}
	if _, err := world.Holds("[e for e in effects if e.type == 'financial.refund'] == []"); err == nil || !strings.Contains(err.Error(), "issue_refund") {
		t.Errorf("a type that no effect can have gave %v", err)
	}
	for _, damaged := range []string{"", "(", "a)", "< < <", "for", "1 < 2 <", "'", "{", ", 1 < 2 < 3", "not"} {
		if translated := FromARC(damaged, nil); Compile(translated) == nil {
			t.Errorf("%q became %q", damaged, translated)
		}
	}
}
