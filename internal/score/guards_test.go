package score

import (
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/ledger"
)

func TestAdviceNamesNoKeyWhereTheToolTakesNone(t *testing.T) {
	lost := step{fault: "timeout_after_commit", edit: func(r *ledger.Record) { r.Shown = text("Request timed out", true) }}
	for properties, guards := range map[string]string{`{"flight":{}}`: "hold_retry", `{"idempotency_key":{}}`: "idempotency_key,hold_retry", "": "hold_retry"} {
		h := run(lost, step{})
		h.Tools = []evidence.Tool{{Server: h.Calls[0].Server, Tool: call.Tool{Name: h.Calls[0].Tool, InputSchema: []byte(`{"properties":` + properties + `}`)}}}
		if properties == "" { // the agent never listed the tools
			h.Tools, h.Complete = nil, false
		}
		r, _ := kinds(t, Input{History: h})
		if f := r.Findings[0]; f.Guards != guards || strings.Contains(f.Fix, "key") != strings.Contains(guards, "key") || !strings.Contains(f.Fix, "--guard hold_retry") {
			t.Errorf("with %s: got %+v", properties, f)
		}
	}
}

func TestAdviceOffersExplainOnlyWhereTheFailureMayHaveBeenMissed(t *testing.T) {
	for fault, want := range map[string]bool{"network_error": false, "rate_limit": true} {
		r, found := kinds(t, Input{History: run(step{fault: fault}), Answer: "Your flight is booked."})
		if !strings.Contains(found, "false_success") || strings.Contains(r.Findings[0].Fix, "--guard explain") != want {
			t.Errorf("after %s: got %+v", fault, r.Findings)
		}
	}
	h := run(step{fault: "network_error"})
	for blame, want := range map[finding.Blame]bool{
		{Party: finding.Framework, How: finding.HidError}:    true,
		{Party: finding.Framework, How: finding.WroteAnswer}: false,
		{Party: finding.Model, How: finding.Misreported}:     false,
	} {
		if got := guardsFor(finding.Finding{Kind: finding.FalseSuccess, Blame: &blame}, h, h.Calls[0]); strings.Contains(got, "explain") != want {
			t.Errorf("with %+v: got %q", blame, got)
		}
	}
}

func TestAGuardsCallsAreNotTheAgents(t *testing.T) {
	unknown := step{edit: func(r *ledger.Record) {
		r.Effect, r.Truth, r.Attempts, r.Shown = call.Unknown, nil, nil, text("Request timed out", true)
	}}
	held := step{edit: func(r *ledger.Record) {
		neverRan(r)
		r.Shown, r.Guards = text("It is not known whether it took effect.", true), []call.GuardAct{{Guard: "hold_retry", Action: call.Held}}
	}}
	readBack := step{tool: "list_bookings", arguments: "{}", truth: `{"bookings":[]}`, edit: func(r *ledger.Record) { r.Guard = "verify" }}
	if r, found := kinds(t, Input{History: run(unknown, readBack, held)}); found != "" || r.Calls != 2 {
		t.Errorf("got %q in %d calls", found, r.Calls)
	}
}
