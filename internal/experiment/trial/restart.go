package trial

import (
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/restart"
	"github.com/toolfault/toolfault/ledger"
)

// mayRestart is false where killing the command would not end the agent: it is a test's, or a service behind the command.
func (t *trial) mayRestart() bool {
	return hasKind(t.scenarios, restart.Kind) && t.guest == nil && t.address == nil
}

// killAtRestartFault kills the agent once agent_restart has fired anew. The returned function ends
// the watch, and reports whether it did.
func (t *trial) killAtRestartFault(ctx context.Context, agent *proc.Process) (stop func() (killed bool)) {
	if !t.mayRestart() {
		return func() bool { return false }
	}
	earlier, killed := t.lastRecordedAtKill, false
	stopWatching := proc.InBackground(ctx, func(ctx context.Context) {
		for record, err := range ledger.Follow(ctx, t.ledgerDir, nil) {
			if err != nil || ctx.Err() != nil {
				return
			}
			if record.Seq > earlier && slices.ContainsFunc(record.Faults, func(f call.Fault) bool { return f.Kind == restart.Kind }) {
				killed = true
				agent.Kill()
				t.lastRecordedAtKill = t.lastRecorded()
				return
			}
		}
	})
	return func() bool {
		stopWatching()
		return killed
	}
}
