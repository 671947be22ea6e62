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
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// MissText begins the message of every miss.
const MissText = "replay miss"

// maxQuotedWidth limits the arguments that a miss quotes.
const maxQuotedWidth = 200

// A player answers for one recorded server.
type player struct {
	*Recording
	effects  serverState
	redactor *redact.Redactor
	secrets  redact.Known
	trialDir []byte
	// byExact and byMasked map a lookupKey to its entries, grouped by recorded run.
	byExact, byMasked map[string][][]*entry
	// keyPaths holds the configured idempotency key of each tool, as recorded.
	keyPaths map[string]string
	// writes holds each tool's distinct writes, in order.
	writes map[string][]recordedWrite
}

type recordedWrite struct {
	arguments []byte
	maskedKey string
}

// Play returns the stage that answers as the recorded server did. The run, which
// may be nil, keeps what the replayed server has been asked. Arguments are
// redacted before they are compared, as the recording's were.
func (r *Recording) Play(server string, run *ledger.Run, redactor *redact.Redactor) call.Stage {
	p := &player{
		Recording: r, effects: serverState{stub.StateOf(run), server}, redactor: redactor, secrets: r.secretsOf(redactor),
		byExact: map[string][][]*entry{}, byMasked: map[string][][]*entry{}, keyPaths: map[string]string{},
		writes: map[string][]recordedWrite{},
	}
	if run != nil {
		p.trialDir = trialDirOf(run.Dir())
	}
	for _, t := range r.runs {
		exact, masked := map[string][]*entry{}, map[string][]*entry{}
		for _, e := range t.entries {
			if e.server == server {
				asked := p.redacted(e.arguments) // another harness's records are not redacted yet
				exactKey := lookupKey(e.method, e.tool, exactFingerprint(asked, e.tool))
				maskedKey := lookupKey(e.method, e.tool, r.maskedFingerprint(asked, e.tool))
				if e.tool.Write && masked[maskedKey] == nil && p.byMasked[maskedKey] == nil {
					p.writes[e.tool.Name] = append(p.writes[e.tool.Name], recordedWrite{asked, maskedKey})
				}
				exact[exactKey] = append(exact[exactKey], e)
				masked[maskedKey] = append(masked[maskedKey], e)
				p.keyPaths[e.tool.Name] = e.tool.IdempotencyKey
			}
		}
		for key, entries := range exact {
			p.byExact[key] = append(p.byExact[key], entries)
		}
		for key, entries := range masked {
			p.byMasked[key] = append(p.byMasked[key], entries)
		}
	}
	return p
}

func lookupKey(method string, tool call.Tool, fingerprint string) string {
	return method + " " + strconv.Quote(tool.Name) + " " + fingerprint
}

func (p *player) RoundTrip(_ context.Context, c *call.Call) call.Reply {
	if !call.IsCall(c.Method) {
		return p.describe(c)
	}
	asked := p.redacted(c.Arguments)
	if p.trialDir != nil {
		asked = bytes.ReplaceAll(asked, p.trialDir, []byte(trialDirPlaceholder))
	}
	tool := call.Tool{Name: p.redactor.Text(c.Tool.Name), Write: c.Tool.Write, Rules: c.Tool.Rules}
	tool.IdempotencyKey = cmp.Or(p.keyPaths[tool.Name], c.Tool.IdempotencyKey)
	e, err := p.find(c.Method, tool, asked)
	if err == nil {
		_, err = p.effects.apply(p.Recording, e, asked)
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
		reply.Body = bytes.ReplaceAll(reply.Body, []byte(trialDirPlaceholder), p.trialDir)
	}
	return reply
}

func miss(c *call.Call, cause error) call.Reply {
	reply := stub.Failure(c, fmt.Errorf("%s: %w", MissText, cause))
	reply.Source = call.Missed
	return reply
}

// find returns the entry that answers a call. A read matches only an entry that
// was recorded after the same writes.
func (p *player) find(method string, tool call.Tool, asked []byte) (*entry, error) {
	now, err := p.effects.sum()
	if err != nil {
		return nil, err
	}
	masked := lookupKey(method, tool, p.maskedFingerprint(asked, tool))
	candidates := slices.Concat(p.byExact[lookupKey(method, tool, exactFingerprint(asked, tool))], p.byMasked[masked])
	if candidates == nil {
		masked = p.reworded(tool, asked)
		candidates = p.byMasked[masked]
	}
	if candidates == nil {
		return nil, fmt.Errorf("the recording has no call to %s with the arguments %s", tool.Name, term.Clip(cmp.Or(string(asked), "{}"), maxQuotedWidth))
	}
	for _, entries := range candidates {
		if entries[0].tool.Write {
			return p.next(preferSuccess(entries), masked, intent.Key(tool, asked))
		}
		same := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.stateBefore != now })
		if len(same) > 0 {
			return p.next(preferSuccess(same), fmt.Sprint(masked, now), "")
		}
	}
	return nil, errors.New(tool.Name + " was recorded, but not after the writes that have been made now, so its answer isn't known")
}

// reworded returns the masked lookupKey of the first recorded write that a call
// repeats in other words, or "".
func (p *player) reworded(tool call.Tool, asked []byte) string {
	wanted := intent.Describe(tool, asked, intent.Context{})
	for _, w := range p.writes[tool.Name] {
		if intent.Rewords(intent.Describe(tool, w.arguments, intent.Context{}), wanted) {
			return w.maskedKey
		}
	}
	return ""
}

// preferSuccess leaves out the failures that a later try got past. They were
// transient, and a scenario can inject them again.
func preferSuccess(entries []*entry) []*entry {
	for len(entries) > 1 && entries[0].effect != call.Committed && slices.ContainsFunc(entries, func(e *entry) bool {
		return e.effect == call.Committed && e.stateBefore == entries[0].stateBefore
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
		nth, err = runstate.Add(p.effects.state, p.effects.key("answered "+key+asked), 0)
	}
	if err == nil && nth == 0 {
		nth, err = runstate.Add(p.effects.state, p.effects.key("asked "+asked), 1)
		if err == nil && key != "" {
			_, err = runstate.Add(p.effects.state, p.effects.key("answered "+key+asked), nth)
		}
	}
	if err != nil {
		return nil, err
	}
	return entries[min(nth, uint64(len(entries)))-1], nil
}
