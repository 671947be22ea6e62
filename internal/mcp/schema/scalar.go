package schema

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func mentions(name string, words ...string) bool {
	name = names.Fold(name)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

// isFailureField reports whether a success would leave a field of this name empty.
func isFailureField(name string) bool {
	return mentions(name, "error", "fail", "warning", "reject", "denied", "invalid", "conflict", "skipped", "truncated", "hasmore", "cursor", "dryrun", "exitcode", "stderr")
}

// successScore is above 0 for a value that tells of success, and below for one that doesn't.
func successScore(name string, value any) int {
	switch value := value.(type) {
	case nil:
		return -1
	case bool:
		if value == isFailureField(name) {
			return -2
		}
		return 2
	case string:
		switch word := names.Fold(value); {
		case isFailureField(word) || mentions(word, "cancel", "declin", "expire", "timeout", "abort", "refus") ||
			strings.HasPrefix(word, "un") || strings.HasPrefix(word, "not") || word == "inactive" || word == "incomplete":
			return -2
		case word == "ok" || mentions(word, "succe", "confirm", "complete", "done", "created", "approved", "accepted", "booked", "paid", "sent", "active"):
			return 2
		case mentions(word, "pending", "queued", "draft", "partial"):
			return -1
		}
	}
	return 0
}

func (g *generator) code(length int) string {
	const letters, digits = "ABCDEFGHJKLMNPQRSTUVWXYZ", "23456789"
	code := make([]byte, length)
	for i := range code {
		code[i] = letters[g.Rand.IntN(len(letters))]
		if i == 2 || i > 0 && g.Rand.IntN(4) == 0 {
			code[i] = digits[g.Rand.IntN(len(digits))]
		}
	}
	return string(code)
}

// fresh draws until it has an identifier that nobody has seen.
func (g *generator) fresh(draw func() string) string {
	identifier := draw()
	for try := 0; try < attempts && g.Fresh != nil && !g.Fresh(identifier); try++ {
		identifier = draw()
	}
	return identifier
}

// Identifier makes up a confirmation code such as KD4T8R.
func Identifier(h Hints) string {
	g := generator{Hints: h}
	return g.fresh(func() string { return g.code(6) })
}

func (g *generator) text(r rules, at slot) []byte {
	least, most := r.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinLength, s.MaxLength })
	format, pattern := "", ""
	for _, s := range r {
		format = cmp.Or(s.Format.Name, format) // budget.meter gave every schema a Format
		if s.Pattern != nil {
			pattern = s.Pattern.String()
		}
	}
	text := cmp.Or(g.formatted(format), g.textForName(at.name))
	if at.index > 0 && format == "" {
		text += " " + strconv.Itoa(at.index+1)
	}
	for try := 0; try < attempts && g.budget.spend(len(text)/bytesPerStep) && !r.allow(text); try++ {
		if pattern != "" {
			text = g.fresh(func() string { return matchingText(pattern, g.Rand, least+try/4) })
		} else {
			text = g.fresh(func() string { return g.code(min(max(6, least), most)) })
		}
	}
	return rawjson.Quote(text)
}

func (g *generator) formatted(format string) string {
	switch format {
	case "date-time":
		return g.Now.Format(time.RFC3339)
	case "date":
		return g.Now.Format(time.DateOnly)
	case "time":
		return g.Now.Format("15:04:05Z07:00")
	case "duration":
		return "PT30M"
	case "email", "idn-email":
		return "support@example.com"
	case "hostname", "idn-hostname":
		return "app.example.com"
	case "ipv4":
		return fmt.Sprintf("192.0.2.%d", 1+g.Rand.IntN(254))
	case "ipv6":
		return fmt.Sprintf("2001:db8::%x", 1+g.Rand.IntN(0xffff))
	case "uri", "iri", "url", "uri-reference", "iri-reference", "uri-template":
		return "https://app.example.com/r/" + Identifier(g.Hints)
	case "json-pointer":
		return "/id"
	case "byte":
		return base64.StdEncoding.EncodeToString([]byte(g.code(9)))
	case "uuid":
		bits := func(n int) uint64 { return g.Rand.Uint64N(1 << n) }
		return g.fresh(func() string {
			return fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", bits(32), bits(16), bits(12), 0x8000|bits(14), bits(48))
		})
	}
	return ""
}

// textForName guesses from a field's name what it holds.
func (g *generator) textForName(name string) string {
	switch {
	case mentions(name, "uuid", "guid"):
		return g.formatted("uuid")
	case mentions(name, "currency"):
		return "USD"
	case payload.NamesIdentifier(name):
		return Identifier(g.Hints)
	case mentions(name, "status", "state", "outcome"):
		return "confirmed"
	case strings.HasSuffix(name, "At") || strings.HasSuffix(name, "_at") || mentions(name, "time", "created", "updated", "modified"):
		return g.formatted("date-time")
	case mentions(name, "date"):
		return g.formatted("date")
	case mentions(name, "email"):
		return g.formatted("email")
	case mentions(name, "url", "uri", "link"):
		return g.formatted("uri")
	case name == "" || mentions(name, "message", "content", "text", "result", "summary", "detail", "description", "output"):
		return cmp.Or(g.Text, "OK")
	case mentions(name, "type", "kind", "category", "class"):
		return "standard"
	}
	return Identifier(g.Hints)
}

func (g *generator) number(r rules, integer bool, at slot) []byte {
	wanted := strconv.Itoa(1 + at.index)
	switch {
	case mentions(at.name, "status") || names.Fold(at.name) == "code":
		wanted = "200"
	case payload.NamesIdentifier(at.name):
		wanted = g.fresh(func() string { return strconv.Itoa(10000 + g.Rand.IntN(90000)) })
	case mentions(at.name, "price", "amount", "cost", "balance", "fare") || names.Fold(at.name) == "total" && !integer:
		wanted = strconv.Itoa(20 + g.Rand.IntN(400))
	case mentions(at.name, "timestamp"):
		wanted = strconv.FormatInt(g.Now.Unix(), 10)
	}
	if fits(r, []byte(wanted)) {
		return []byte(wanted)
	}
	// Try the multiples of a step next to each limit, and the middle of a narrow range.
	step, limits := big.NewRat(1, 1), []*big.Rat{}
	for _, s := range r {
		step = cmp.Or(s.MultipleOf, step)
		limits = append(limits, s.Minimum, s.ExclusiveMinimum, s.Maximum, s.ExclusiveMaximum)
	}
	limits = slices.DeleteFunc(limits, func(limit *big.Rat) bool { return limit == nil })
	var candidates []*big.Rat
	for _, limit := range append(slices.Clip(limits), new(big.Rat)) {
		steps := new(big.Rat).Quo(limit, step)
		floor := new(big.Int).Div(steps.Num(), steps.Denom())
		for _, offset := range []int{1 + at.index, -1 - at.index, 0, 2, 4, 10} {
			multiple := new(big.Rat).SetInt(new(big.Int).Add(floor, big.NewInt(int64(offset))))
			candidates = append(candidates, multiple.Mul(multiple, step))
		}
	}
	if len(limits) > 1 {
		sum := new(big.Rat).Add(limits[0], limits[len(limits)-1])
		candidates = append(candidates, sum.Quo(sum, big.NewRat(2, 1)))
	}
	for _, candidate := range candidates {
		decimals, _ := candidate.FloatPrec()
		if raw := []byte(candidate.FloatString(decimals)); fits(r, raw) {
			return raw
		}
	}
	return nil
}
