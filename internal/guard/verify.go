package guard

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

const (
	maxReadBacks = 3
	// readBackTimeout is for all reads of one write. It is short, since an agent that gives up on a write that landed may repeat it.
	readBackTimeout = 3 * time.Second
	// readBackPause lets a replica catch up before the next read.
	readBackPause = 100 * time.Millisecond
)

// verify reads a write back, and holds its reply to the record.
func verify(e *Env, next guard) guard {
	return func(ctx context.Context, c *call.Call) answer {
		if !isWrite(c) || c.Tool.ReadBack == "" || isDryRun(c.Arguments) {
			return next(ctx, c)
		}
		c.Agent.Withhold()
		a := next(ctx, c)
		if a.outcome != succeeded && a.outcome != malformed && a.outcome != unknown {
			return a
		}
		c.Agent.Yield()
		found := e.readBack(ctx, c, a)
		if found.verdict == shownOtherwise {
			if result := e.recordAsResult(c, a, found.record); result != nil {
				e.claim(c, found.record)
				note(c, Verify, call.Corrected)
				return a.withResult(c, result, succeeded)
			}
		}
		switch {
		case found.verdict == shownAlike:
			e.claim(c, found.record)
			note(c, Verify, call.Confirmed)
		case found.verdict == shownOtherwise, found.verdict == shownPerhaps:
			note(c, Verify, call.Unchecked)
			return a.withError(c, fmt.Sprintf("%s gave no reply that can be trusted, so it is not known whether it took effect. %s shows this, which may be it: %s\n"+
				"Do not try again unless that is another one.", c.Tool.Name, c.Tool.ReadBack, found.record.raw), unknown)
		case found.verdict == notShown && a.outcome == succeeded:
			note(c, Verify, call.Unconfirmed)
			return a.withError(c, fmt.Sprintf("%s reported a success, but %s does not bear it out. Do not report it as done.", c.Tool.Name, c.Tool.ReadBack), unrecorded)
		default:
			// A write that timed out may still land, so its absence says nothing.
			note(c, Verify, call.Unchecked)
		}
		return a
	}
}

func isDryRun(arguments []byte) bool {
	return slices.ContainsFunc(leavesOf(arguments), func(l leaf) bool {
		return l.text == "true" && names.Among(l.name, "dryrun preview validateonly simulate")
	})
}

// readBack looks for a write in the record. A read-back can be wrong too, so it
// takes two that agree to overrule the reply.
func (e *Env) readBack(ctx context.Context, c *call.Call, a answer) finding {
	sought := e.newSought(c, a)
	read, canRead := e.readBackCall(c, sought)
	if !canRead {
		return finding{}
	}
	ctx, cancel := context.WithTimeout(ctx, readBackTimeout)
	defer cancel()
	var earlier []finding
	for reads := 0; reads < maxReadBacks && ctx.Err() == nil; reads++ {
		if reads > 0 {
			e.Sleep(ctx, readBackPause)
		}
		own := *read
		own.ID = wire.OwnID(c.ID, rand.IntN)
		own.Body = wire.WithID(read.Body, own.ID)
		var found finding
		switch got := e.read(ctx, &own, e.Own(ctx, c, &own)); {
		case got.outcome == succeeded:
			found = sought.find(evidence.Data(got.shown), read.Arguments)
		case got.outcome == refused && len(read.Arguments) > len("{}") && evidence.Mentions(evidence.Text(got.shown), "not found", "no such", "not exist", "n't exist", "enoent"):
			found = sought.find([]byte("[]"), read.Arguments)
		default:
			continue
		}
		changesNothing := found.verdict == shownAlike || found.verdict == cannotTell || found.verdict == notShown && a.outcome != succeeded
		if changesNothing || slices.ContainsFunc(earlier, func(f finding) bool {
			return f.verdict == found.verdict && string(f.record.raw) == string(found.record.raw)
		}) {
			return found
		}
		earlier = append(earlier, found)
	}
	return finding{}
}

// readBackCall fills the read's arguments from the write's, and those that it requires also
// from the confirmation. It reports false if one is lacking, or if the tool is no read.
func (e *Env) readBackCall(c *call.Call, s *sought) (_ *call.Call, ok bool) {
	tool := e.Tool(c.Tool.ReadBack)
	var members []rawjson.Member
	var required []string
	rawjson.Members(rawjson.Field(tool.InputSchema, "required"), func(_ string, name []byte) { required = append(required, rawjson.Text(name)) })
	ok = true
	rawjson.Members(rawjson.Field(tool.InputSchema, "properties"), func(name string, _ []byte) {
		value := rawjson.Field(c.Arguments, name)
		if value == nil && slices.Contains(required, name) {
			value = s.valueFor(name, c.Arguments)
			ok = ok && value != nil
		}
		members = append(members, rawjson.Member{Key: name, Value: value})
	})
	arguments := rawjson.Object(members)
	meta := rawjson.Field(wire.Parse(c.Body).Params, "_meta")
	if meta != nil {
		meta = rawjson.WithField(meta, "progressToken", nil)
	}
	params := rawjson.Object([]rawjson.Member{{Key: "name", Value: rawjson.Quote(tool.Name)}, {Key: "arguments", Value: arguments}, {Key: "_meta", Value: meta}})
	read := &call.Call{
		Target: c.Target, Server: c.Server, Method: call.ToolsCall, Tool: intent.ForCall(tool, arguments), Guard: Verify,
		Body: wire.RequestMessage(c.ID, call.ToolsCall, params), Arguments: arguments, Stateless: c.Stateless, Secrets: c.Secrets,
	}
	return read, ok && !read.Tool.Write
}

// valueFor returns the raw value for an argument of the read-back, or nil.
func (s *sought) valueFor(name string, arguments []byte) []byte {
	name = names.Fold(name)
	all := append(leavesOf(arguments), s.confirmation.leaves...)
	for _, fits := range []func(leaf) bool{
		func(l leaf) bool { return l.name == name },
		func(l leaf) bool { // id, and order_id
			return l.name != "" && slices.Contains(s.ids, l.text) && (strings.HasSuffix(name, l.name) || strings.HasSuffix(l.name, name))
		},
	} {
		if i := slices.IndexFunc(all, fits); i >= 0 {
			return all[i].raw
		}
	}
	if len(s.ids) == 1 && slices.ContainsFunc([]string{"id", "ref", "reference", "number", "code"}, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return rawjson.Quote(strings.TrimPrefix(s.ids[0], "#"))
	}
	return nil
}

// recordAsResult returns a result that gives the record in the confirmation's shape, or nil if none fits the tool's schema.
func (e *Env) recordAsResult(c *call.Call, a answer, r record) []byte {
	if r.raw[0] == '"' {
		text := rawjson.Text(r.raw)
		wrapped := rawjson.Field(a.shown.Result, "structuredContent")
		rawjson.Members(wrapped, func(name string, _ []byte) { wrapped = rawjson.WithField(nil, name, r.raw) })
		return e.firstFitting(c, text, wrapped, nil)
	}
	confirmation := unwrapped(evidence.Data(a.shown))
	if confirmation[0] == '[' {
		return nil // one record can't stand for several
	}
	forms := [][]byte{r.raw}
	if a.outcome != unknown && confirmation[0] == '{' {
		// A client may rely on members that the record lacks, such as "ok".
		forms = [][]byte{overlay(confirmation, r), r.raw}
	}
	for _, form := range forms {
		form = wire.OneLine(form)
		structures := [][]byte{form, rawjson.WithField(nil, "result", form), rawjson.WithField(nil, "result", rawjson.Quote(string(form)))}
		if c.Tool.OutputSchema == nil && rawjson.Field(a.shown.Result, "structuredContent") == nil {
			structures = [][]byte{nil}
		}
		if result := e.firstFitting(c, string(form), structures...); result != nil {
			return result
		}
	}
	return nil
}

func (e *Env) firstFitting(c *call.Call, text string, structures ...[]byte) []byte {
	for _, structure := range structures {
		result := rawjson.Object([]rawjson.Member{{Key: "content", Value: wire.Array([][]byte{wire.TextBlock(text)})}, {Key: "structuredContent", Value: structure}})
		if e.flawOf(c, result) == "" {
			return result
		}
	}
	return nil
}

// claim notes that a record belongs to a write, so that it can't vouch for a later one that is just like it.
func (e *Env) claim(c *call.Call, r record) {
	if len(r.ids) == 0 {
		return
	}
	const remembered = 500 * (markLength + 1)
	_, _ = e.State.Update(claimsKey(c), func(old []byte) []byte { // at worst it vouches for two
		all := slices.Concat(old, []byte(r.mark()+" "))
		return all[max(0, len(all)-remembered):]
	})
}

func (e *Env) claimed(c *call.Call) []string {
	return strings.Fields(string(runstate.Get(e.State, claimsKey(c))))
}

func claimsKey(c *call.Call) string { return fmt.Sprintf("guard verify %q %q", c.Server, c.Tool.Name) }
