package blame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

const (
	// maxNameWords bounds the endings of a tool's name that are indexed.
	maxNameWords = 16
	// maxCompared is how many of a tool's latest asks a call is compared with, if none has its very arguments.
	maxCompared = 16
)

// An askIndex finds the ask behind a tool call. No id connects the two, so it goes by name and
// arguments. A model's name for a tool may have a prefix, as mcp__travel__book_flight has, so
// each ask is listed under every ending of its name.
type askIndex struct {
	byName map[string][]*ask
	// unserved and untold are by name and arguments. Asks that are no longer so leave when they are next met.
	unserved, untold map[[2]string][]*ask
	// served holds the ask of the latest call with each server, tool and arguments.
	served map[[3]string]*ask
}

func newAskIndex() askIndex {
	return askIndex{map[string][]*ask{}, map[[2]string][]*ask{}, map[[2]string][]*ask{}, map[[3]string]*ask{}}
}

func (x askIndex) add(a *ask) {
	words, arguments := names.Words(a.Name), canonical([]byte(a.Arguments))
	for i := max(0, len(words)-maxNameWords); i < len(words); i++ {
		name := strings.Join(words[i:], "")
		key := [2]string{name, arguments}
		x.byName[name], x.unserved[key] = append(x.byName[name], a), append(x.unserved[key], a)
	}
	key := [2]string{a.Name, arguments}
	x.untold[key] = append(x.untold[key], a)
}

// canonical leaves out order, spacing, nulls and an idempotency key.
func canonical(arguments []byte) string {
	return intent.Fingerprint(call.Tool{}, arguments, func(string, string) bool { return true })
}

// echoedBy returns the one ask that a call in a request's conversation can be, or nil.
func (x askIndex) echoedBy(echo api.ToolCall) *ask {
	a, other := latestTwo(x.untold, [2]string{echo.Name, canonical([]byte(echo.Arguments))}, func(a *ask) bool { return len(a.heldBy) == 0 })
	if other != nil {
		return nil
	}
	return a
}

// latestTwo returns the last two asks under a key that are open, and drops those after them that aren't.
func latestTwo(index map[[2]string][]*ask, key [2]string, isOpen func(*ask) bool) (latest, other *ask) {
	list := index[key]
	for len(list) > 0 && other == nil {
		a := list[len(list)-1]
		list = list[:len(list)-1]
		if isOpen(a) && latest == nil {
			latest = a
		} else if isOpen(a) {
			other = a
		}
	}
	for _, a := range []*ask{other, latest} {
		if a != nil {
			list = append(list, a)
		}
	}
	index[key] = list
	return latest, other
}

// isUnserved is false for an ask that the framework answered with no call, as after a user's veto.
func isUnserved(a *ask) bool { return len(a.links) == 0 && len(a.heldBy) == 0 }

// servedBy returns the ask that a call serves, or serves again, or nil.
func (x askIndex) servedBy(c *evidence.Call) *ask {
	name, arguments := strings.Join(names.Words(c.Tool), ""), canonical(c.Arguments)
	made := [3]string{c.Server, c.Tool, arguments}
	for _, name := range []string{strings.Join(names.Words(c.Server), "") + name, name} {
		if a, other := latestTwo(x.unserved, [2]string{name, arguments}, isUnserved); a != nil {
			if other != nil {
				a.ambiguous, other.ambiguous = true, true
			}
			x.served[made] = a
			return a
		}
	}
	x.served[made] = x.nearest(name, c, x.served[made])
	return x.served[made]
}

// nearest returns the ask for a call that no unserved one has the very arguments of. before is
// that of an equal call, or nil.
func (x askIndex) nearest(name string, c *evidence.Call, before *ask) *ask {
	latest := x.byName[name][max(0, len(x.byName[name])-maxCompared):]
	var unserved, served []*ask
	for _, a := range latest {
		switch {
		case len(a.heldBy) > 0 || !agree([]byte(a.Arguments), c.Arguments):
		case len(a.links) == 0:
			unserved = append(unserved, a)
		case a.links[0].call.Server == c.Server:
			served = append(served, a)
		}
	}
	// An ask that waits may be this call's in a form that we don't know.
	waiting := slices.ContainsFunc(latest, func(a *ask) bool { return isUnserved(a) && a.in == latest[len(latest)-1].in })
	switch {
	case len(unserved) == 1 && before != nil && len(before.heldBy) == 0:
	case len(unserved) == 1:
		return unserved[0]
	case waiting:
	case len(served) == 1:
		return served[0]
	case before != nil && !slices.ContainsFunc(served, func(a *ask) bool { return a.in != before.in }):
		return before
	}
	// The outputs that are still to come may be about this call.
	for _, a := range latest {
		a.ambiguous = a.ambiguous || len(a.heldBy) == 0
	}
	return nil
}

// agree reports whether a call has all that the model asked for. A framework may add defaults and
// keys, leave out empty values, and turn "2" into 2.
func agree(asked, sent []byte) bool {
	values := map[string][]byte{}
	rawjson.Members(wire.Trim(sent), func(key string, value []byte) { values[key] = value })
	same := len(asked) == 0 || rawjson.Valid(wire.Trim(asked))
	rawjson.Members(wire.Trim(asked), func(key string, value []byte) {
		if values[key] == nil || string(value) == "null" {
			same = same && slices.Contains([]string{"null", `""`, "[]", "{}"}, string(value))
		} else {
			same = same && (payload.Equal(value, values[key]) || unquoted(value) == unquoted(values[key]))
		}
	})
	return same
}

func unquoted(value []byte) string { return cmp.Or(rawjson.Text(value), string(value)) }
