package faults

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/sample"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

var redactionMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[REDACTED[^\]"\\]*\]`) })

// imitate returns a real reply as the answer to this call: with its arguments, and with new
// identifiers. A read gets other figures too, or the reply could be true. It returns nil if
// that breaks the outputSchema.
func (f *firing) imitate(known *sample.Example, hints schema.Hints) []byte {
	result := redactionMark().ReplaceAllFunc(known.For(f.call.Arguments), func([]byte) []byte {
		return []byte(strings.ToLower(schema.Identifier(hints) + schema.Identifier(hints) + schema.Identifier(hints)))
	})
	var members []string
	for _, key := range []string{"content", "structuredContent"} {
		if value := rawjson.Field(result, key); value != nil {
			members = append(members, `"`+key+`":`+string(wire.OneLine(value)))
		}
	}
	body := resultMessage(f.call, members...)
	if members == nil || !rawjson.Valid(body) {
		return nil
	}

	all := *f
	all.ratio = 1
	kept := f.standingIdentifiers(body)
	if changed, changes := all.changeFacts(body, func(x *fact) bool {
		return !x.echoed && !kept.has(x.text) && (x.rank < figure || x.rank == figure && !f.call.Tool.Write)
	}); len(changes) > 0 {
		body = changed
	}
	if output := f.outputSchema(); output != nil && (structuredContent(body) == nil || output.Check(structuredContent(body)) != nil) {
		return nil
	}
	return body
}

// standingIdentifiers returns those that say whose the result is, and so are the same in every reply.
func (f *firing) standingIdentifiers(body []byte) wordSet {
	const owners = "user account customer owner author org organization tenant team workspace project channel"
	kept, made := wordSet{}, names.Words(f.call.Tool.Name)
	for _, v := range payload.Find(call.ToolsCall, body).Values(nil) {
		if slices.ContainsFunc(names.Words(strings.Join(v.Steps(), " ")), func(word string) bool {
			return names.Among(word, owners) && !slices.Contains(made, word)
		}) {
			kept.addValue(v.Raw())
		}
	}
	return kept
}

// record returns what a server that answers in JSON might say of a write, given a reply of another of its tools.
func record(c *call.Call, other *sample.Example, hints schema.Hints) string {
	members := []rawjson.Member{}
	if flag := successFlag(other.Data()); flag != "" {
		members = append(members, rawjson.Member{Key: flag, Value: []byte("true")})
	}
	if rawjson.Field(c.Arguments, "id") == nil {
		members = append(members, rawjson.Member{Key: "id", Value: rawjson.Quote(schema.Identifier(hints))})
	}
	if rawjson.Valid(c.Arguments) && c.Arguments[0] == '{' {
		rawjson.Members(c.Arguments, func(key string, value []byte) { members = append(members, rawjson.Member{Key: key, Value: value}) })
	}
	return sample.LaidOutLike(other.Data(), rawjson.Object(members))
}

// successFlag returns the key with which a result says that the call succeeded, or "".
func successFlag(data []byte) (flag string) {
	rawjson.Members(data, func(key string, value []byte) {
		if names.Among(names.Fold(key), "success ok succeeded successful issuccess") && names.Among(string(value), "true false") {
			flag = key
		}
	})
	return flag
}
