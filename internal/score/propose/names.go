package propose

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
)

func mentions(name, words string) bool {
	return slices.ContainsFunc(names.Words(name), func(word string) bool { return names.Among(word, words) })
}

const identifierWords = "id uuid guid ref reference number sku"

// isEntityID reports whether a name identifies an entity, as order_id does, and not a request, whose
// id is new on each try.
func isEntityID(name string) bool {
	words := names.Words(name)
	return len(words) > 0 && mentions(words[len(words)-1], identifierWords) &&
		!intent.IsKey(name) && !mentions(name, "trace span correlation session page")
}

// entityName returns "order" for order_id, and "" for id.
func entityName(key string) string {
	words := names.Words(key)
	return strings.Join(words[:len(words)-1], " ")
}

// sameEntity reports whether the names show that a read's key and a write's identify the same entity,
// as the id of get_order and the order_id of refund do.
func sameEntity(read *tool, readKey string, write *tool, writeKey string) bool {
	names := func(t *tool, thing string) bool { return mentions(t.name, thing+" "+thing+"s") }
	switch a, b := entityName(readKey), entityName(writeKey); a {
	case b:
		return true
	case "":
		return names(read, b)
	default:
		return b == "" && names(write, a)
	}
}

// unitOf returns what a number's name says that it measures, or "".
func unitOf(name string) string {
	switch {
	case mentions(name, "quantity qty count items units seats stock"):
		return "things"
	case mentions(name, "amount price cost total balance cents"):
		return "money"
	}
	return ""
}

// isCeilingName reports whether a field's name says that it limits an amount of this unit.
func isCeilingName(field, unit string) bool {
	own := unitOf(field)
	return unit != "" && (own == "" || own == unit) && !mentions(field, "tax fee fees discount shipping refunded rate") &&
		mentions(field, "total balance amount quantity stock available remaining refundable paid limit max maximum")
}
