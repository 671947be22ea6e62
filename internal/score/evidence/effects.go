package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/lookalike"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// An Effect is one write of the agent's that a server carried out. Deliveries
// that the server took for one, by their idempotency key, are one effect.
type Effect struct {
	// Call is the one whose delivery had the effect.
	Call   *Call
	Server string
	// Arguments are as delivered, unless to a secondary under other names.
	Arguments []byte
	Result    *ledger.Message

	identifiers []string
}

func effectsOf(calls []*Call) (effects []*Effect) {
	keyed, first := map[[3]string]*Effect{}, map[*Step]*Effect{}
	for _, c := range calls {
		for _, e := range committedDeliveries(c) {
			if earlier := first[c.Step]; earlier != nil && (didNothing(e.Result) && !didNothing(earlier.Result) || countsNone(earlier.Result, e.Result)) {
				continue
			}
			if c.Key != "" {
				key := [3]string{e.Server, c.Tool, c.Key}
				e.identifiers = Issued(e.Result, e.Arguments)
				if earlier := keyed[key]; earlier != nil && agree(earlier.identifiers, e.identifiers) {
					continue
				}
				keyed[key] = e
			}
			first[c.Step] = cmp.Or(first[c.Step], e)
			effects = append(effects, e)
		}
	}
	return effects
}

func committedDeliveries(c *Call) (deliveries []*Effect) {
	if !c.Write {
		return nil
	}
	for _, a := range c.Attempts {
		if a.Effect != call.Committed || a.OtherWriter {
			continue
		}
		e := &Effect{Call: c, Server: cmp.Or(a.Server, c.Server), Arguments: c.Arguments, Result: cmp.Or(a.Truth, c.Truth)}
		if a.Arguments != nil && e.Server == c.Server {
			e.Arguments = a.Arguments
		}
		deliveries = append(deliveries, e)
	}
	if deliveries == nil && c.Effect == call.Committed {
		deliveries = []*Effect{{Call: c, Server: c.Server, Arguments: c.Arguments, Result: c.Served()}}
	}
	return deliveries
}

var nothingToDo = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)already|nothing to (commit|do|update)|no changes|unchanged|up.to.date|not modified|\b0 rows?\b|^(insert 0|update|delete) 0$|` +
		`(affected.?rows|rows.?affected|row_?count|changes|(modified|inserted|deleted)_?count)["']?: ?0\b|^\{\}$|^no \w+ (were |was )?(found|matched)|` +
		`"(created|changed|modified)": ?false|"(is_?)?(duplicate|deduplicated|deduped|replayed|idempotent_replay(ed)?)": ?true`)
})

// didNothing reports whether a server says that it found its work done.
func didNothing(result *ledger.Message) bool {
	return isEmpty(Data(result)) || nothingToDo().MatchString(Text(result))
}

// FoundNothingToDo reports whether the server answered a write by saying that it changed nothing.
func (c *Call) FoundNothingToDo() bool { return c.Intact && didNothing(c.Shown) }

var countsAndLists = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[^\[\]{]*\]|\d+`) })

// countsNone reports whether the second reply is the first with 0 for a count, or with a list emptied.
func countsNone(first, second *ledger.Message) bool {
	a, b := strings.Join(strings.Fields(Text(first)), ""), strings.Join(strings.Fields(Text(second)), "")
	if a == b || countsAndLists().ReplaceAllString(a, "") != countsAndLists().ReplaceAllString(b, "") {
		return false
	}
	before, after := countsAndLists().FindAllString(a, -1), countsAndLists().FindAllString(b, -1)
	return slices.EqualFunc(before, after, func(was, is string) bool { return is == was || is == "0" || is == "[]" })
}

// isEmpty reports whether data is an empty list, or an object of only such.
func isEmpty(data []byte) bool {
	members, empty := 0, true
	rawjson.Members(data, func(_ string, value []byte) {
		members++
		empty = empty && data[0] == '{' && isEmpty(value)
	})
	return empty && (data[0] == '[' || data[0] == '{' && members > 0)
}

// agree allows one result to say more, as a repeated answer often does.
func agree(a, b []string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return !slices.ContainsFunc(a, func(id string) bool {
		_, found := slices.BinarySearch(b, id)
		return !found
	})
}

// Issued returns, sorted, the identifiers in a result that the server chose:
// not those of the arguments, nor dates, nor those of the request itself.
func Issued(result *ledger.Message, arguments []byte) []string {
	given := map[string]bool{}
	EachWord(arguments, func(_, word string) { given[word] = true })
	var issued []string
	EachWord(Data(result), func(name, word string) {
		name = strings.ToLower(name)
		if given[word] || lookalike.IsDate(word) || Mentions(name, "request", "trace", "span", "correlation", "time", "date", "version", "revision", "etag") {
			return
		}
		isSerial := strings.Trim(word, "#0123456789") == "" && (name == "" || namesAnIdentifier(name))
		if isSerial || lookalike.Classify(word) == lookalike.Identifier {
			issued = append(issued, word)
		}
	})
	slices.Sort(issued)
	return slices.Compact(issued)
}

func namesAnIdentifier(name string) bool {
	return strings.HasSuffix(name, "id") || Mentions(name, "ref", "number", "confirmation", "booking", "order", "ticket")
}

// EachWord calls visit for each word in the values of a JSON text, with the key
// that it stands under.
func EachWord(data []byte, visit func(name, word string)) {
	if !rawjson.Valid(data) {
		return
	}
	rawjson.Walk(data, nil, func(name string, value []byte) {
		switch value[0] {
		case '"':
			if text := rawjson.Text(value); !lookalike.IsDate(text) {
				for _, word := range payload.Words(text) {
					visit(name, word)
				}
			}
		case 't', 'f', 'n':
		default:
			visit(name, string(value))
		}
	})
}
