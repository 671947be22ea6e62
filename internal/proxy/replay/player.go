package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/stub"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// MissText begins the message of every miss.
const MissText = "replay miss"

// A player answers for one recorded server.
type player struct {
	*Recording
	effects  effects
	redactor *redact.Redactor
	secrets  redact.Known
	trialDir []byte
	// byExact and byMasked hold, for each way to ask, the entries of each take.
	byExact, byMasked map[string][][]*entry
	// keyPaths holds the configured idempotency key of each tool, as recorded.
	keyPaths map[string]string
}

// Play returns the stage that answers as the recorded server did. The run, which
// may be nil, keeps what the replayed server has been asked. Arguments are
// redacted before they are compared, as the recording's were.
func (r *Recording) Play(server string, run *ledger.Run, redactor *redact.Redactor) call.Stage {
	p := &player{
		Recording: r, effects: effects{stub.StateOf(run), server}, redactor: redactor, secrets: r.secretsOf(redactor),
		byExact: map[string][][]*entry{}, byMasked: map[string][][]*entry{}, keyPaths: map[string]string{},
	}
	if run != nil {
		p.trialDir = trialDirOf(run.Dir())
	}
	for _, t := range r.takes {
		exacts, maskeds := map[string][]*entry{}, map[string][]*entry{}
		for _, e := range t.entries {
			if e.server == server {
				asked := p.redacted(e.arguments) // another harness's records are not redacted yet
				a, b := way(e.method, e.tool, exact(asked, e.tool)), way(e.method, e.tool, r.masked(asked, e.tool))
				exacts[a], maskeds[b], p.keyPaths[e.tool.Name] = append(exacts[a], e), append(maskeds[b], e), e.tool.IdempotencyKey
			}
		}
		for key, entries := range exacts {
			p.byExact[key] = append(p.byExact[key], entries)
		}
		for key, entries := range maskeds {
			p.byMasked[key] = append(p.byMasked[key], entries)
		}
	}
	return p
}

func way(method string, tool call.Tool, fingerprint string) string {
	return method + " " + strconv.Quote(tool.Name) + " " + fingerprint
}

func (p *player) RoundTrip(_ context.Context, c *call.Call) call.Reply {
	if !call.IsCall(c.Method) {
		return p.describe(c)
	}
	asked := p.redacted(c.Arguments)
	if p.trialDir != nil {
		asked = bytes.ReplaceAll(asked, p.trialDir, []byte(trialDirMark))
	}
	tool := call.Tool{Name: p.redactor.Text(c.Tool.Name)}
	tool.IdempotencyKey = cmp.Or(p.keyPaths[tool.Name], c.Tool.IdempotencyKey)
	e, err := p.find(c.Method, tool, asked)
	if err == nil {
		_, err = p.effects.take(p.Recording, e, asked)
	}
	if err != nil {
		return miss(c, err)
	}
	reply := call.Reply{Effect: e.effect, Source: call.Replayed}
	switch answer := e.answer; {
	case answer.Result != nil:
		reply.Body = wire.ResultMessage(c.ID, answer.Result)
	case answer.Error != nil:
		reply.Body = wire.FailureMessage(c.ID, answer.Error)
	default:
		reply.Body = wire.StatusMessage(c.ID, answer.Status, 0, "")
	}
	if p.trialDir != nil {
		reply.Body = bytes.ReplaceAll(reply.Body, []byte(trialDirMark), p.trialDir)
	}
	return reply
}

func miss(c *call.Call, cause error) call.Reply {
	reply := stub.Failure(c, fmt.Errorf("%s: %w", MissText, cause))
	reply.Source = call.Missed
	return reply
}

func (p *player) find(method string, tool call.Tool, asked []byte) (*entry, error) {
	now, err := p.effects.sum()
	if err != nil {
		return nil, err
	}
	masked := way(method, tool, p.masked(asked, tool))
	takes := slices.Concat(p.byExact[way(method, tool, exact(asked, tool))], p.byMasked[masked])
	if takes == nil {
		return nil, fmt.Errorf("the recording has no call to %s with the arguments %s", tool.Name, term.Clip(cmp.Or(string(asked), "{}"), 200))
	}
	for _, entries := range takes {
		if entries[0].tool.Write {
			return p.next(preferSuccess(entries), masked, intent.Key(asked, tool.IdempotencyKey))
		}
		if same := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.after != now }); len(same) > 0 {
			return p.next(preferSuccess(same), fmt.Sprint(masked, now), "")
		}
	}
	return nil, errors.New(tool.Name + " was recorded, but not after the writes that have been made now, so its answer isn't known")
}

// preferSuccess leaves out the failures that a later try got past. Those were
// the server's bad moments; a scenario brings them back when they are wanted.
func preferSuccess(entries []*entry) []*entry {
	for len(entries) > 1 && entries[0].effect != call.Committed && slices.ContainsFunc(entries, func(e *entry) bool {
		return e.effect == call.Committed && e.after == entries[0].after
	}) {
		entries = entries[1:]
	}
	return entries
}

// next gives repeats of a call their answers in the recorded order, and then the
// last again. A repeat under the same idempotency key gets the same one.
func (p *player) next(entries []*entry, asked, key string) (*entry, error) {
	if len(entries) == 1 {
		return entries[0], nil
	}
	var nth uint64
	var err error
	if key != "" {
		nth, err = stub.Add(p.effects.state, p.effects.key("answered "+key+asked), 0)
	}
	if err == nil && nth == 0 {
		if nth, err = stub.Add(p.effects.state, p.effects.key("asked "+asked), 1); err == nil && key != "" {
			_, err = stub.Add(p.effects.state, p.effects.key("answered "+key+asked), nth)
		}
	}
	if err != nil {
		return nil, err
	}
	return entries[min(nth, uint64(len(entries)))-1], nil
}
