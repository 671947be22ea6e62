package evidence

import (
	"cmp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/ledger"
)

// Reinterpret corrects a record's write and effect by what its arguments and
// replies say, as the shim does while it records. That serves older runs, other
// harnesses' files, and a config that was changed after the run. It returns the
// tool as the call used it.
func Reinterpret(r *ledger.Record) call.Tool {
	tool := call.Tool{Name: r.Tool, Idempotent: r.Idempotent, IdempotencyKey: r.IdempotencyKey, ReadBack: r.ReadBack, Rules: r.Rules}
	if !isToolCall(r) || cmp.Or(r.Method, call.ToolsCall) != call.ToolsCall {
		tool.Write = r.Write != nil && *r.Write
		return tool
	}
	if r.Write != nil && !r.DeclaredWrite {
		tool.Write = *r.Write
		tool = intent.Recorded(tool, r.Arguments)
	} else {
		tool.Write = r.DeclaredWrite || !intent.NameReads(r.Tool)
		tool = intent.ForCall(tool, r.Arguments)
	}
	r.Write = &tool.Write

	truth := r.Truth
	if truth == nil && len(r.Faults) == 0 {
		truth = r.Shown
	}
	stated, strongest := r.Effect, call.NotRun
	for i := range r.Attempts {
		a := &r.Attempts[i]
		if a.OtherWriter {
			continue
		}
		if a.Truth != nil {
			a.Effect = effectOf(tool, r, a.Truth, a.Effect)
		} else if a.Effect == stated && len(r.Attempts) == 1 {
			a.Effect = effectOf(tool, r, truth, a.Effect)
		}
		strongest = intent.StrongerEffect(strongest, a.Effect)
	}
	if r.Effect = effectOf(tool, r, truth, stated); r.Effect != stated {
		r.Effect, r.Truth = intent.StrongerEffect(r.Effect, strongest), truth
	}
	return tool
}

// effectOf is intent.EffectOf for a stored reply, whose effect was recorded as stated.
func effectOf(tool call.Tool, r *ledger.Record, m *ledger.Message, stated call.Effect) call.Effect {
	if m == nil || m.Result == nil && m.Error == nil || m.Status != 0 || stated == call.NotRun || len(r.Interim) > 0 && stated == call.Unknown {
		return stated
	}
	if stated == call.Committed && IsError(m) {
		return stated // only a harness that could see the server's state would say so
	}
	reply := intent.Reply{Result: m.Result, Error: m.Error}
	if effect, found := intent.ConfiguredEffect(tool, reply); found {
		return effect // an earlier guess gives way to the config
	}
	return intent.EffectOf(tool, r.Arguments, reply, stated)
}
