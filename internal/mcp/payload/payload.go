// Package payload finds the data in an MCP result and changes chosen values in
// every place that holds a copy of them. All other bytes stay as they were.
//
// Find a payload, take its Values or Fields, Replace or Remove some, and Render.
package payload

import (
	"hash/maphash"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Payload is the data in one reply. It is not safe for concurrent use.
type Payload struct {
	message []byte
	// structure is structuredContent, with offsets into the message, or nil.
	structure *node
	blocks    []*block
	// roots are the structure and the JSON in the blocks.
	roots []*node
	// inProse is set when there is no JSON, so that the words are the values.
	inProse bool
	// added holds the new members of containers.
	added   map[*node][]addition
	renamed renaming
	// bare is set for JSON that is no result, where only what is named changes.
	bare bool
}

// A block is one text of a result.
type block struct {
	path  string
	raw   string
	start int
	text  string
	// sameString is the string in the structure that the whole text repeats, if any.
	sameString *node
	// parts are the JSON values in the text, or else its words.
	parts []*node
}

// Find returns the payload of a reply to a request with this method. It is
// empty for anything but a valid result.
func Find(method string, message []byte) *Payload {
	p := &Payload{message: message}
	if !rawjson.Valid(wire.Trim(message)) {
		return p
	}
	seed := maphash.MakeSeed()
	p.locate(method, wire.Parse(message).Result, seed)
	if p.structure != nil {
		p.roots = append(p.roots, p.structure)
	}
	copies := copyFinder{structure: p.structure, seed: seed, earlier: map[uint64]*node{}}
	for _, b := range p.blocks {
		if root := newParser(b.text, 1, seed).whole(); root != nil {
			b.parts = []*node{root}
		} else {
			b.sameString = copies.equalString(b.text)
			if b.sameString == nil {
				b.parts = jsonInProse(b.text, seed)
			}
		}
		for _, root := range b.parts {
			copies.link(root)
		}
		p.roots = append(p.roots, b.parts...)
	}
	p.inProse = !slices.ContainsFunc(p.roots, holdsData)
	if p.inProse {
		p.roots = nil
		for _, b := range p.blocks {
			if len(b.parts) == 1 && b.parts[0].start == 0 && b.parts[0].end() == len(b.text) {
				b.parts = nil // JSON with no data in it: its keys are no prose
				continue
			}
			b.parts = proseValues(b.text, seed)
			p.roots = append(p.roots, b.parts...)
		}
	}
	return p
}

// Of returns the payload of a bare JSON value, such as a call's arguments. It
// is empty for anything but valid JSON.
func Of(json []byte) *Payload {
	p := &Payload{message: json, bare: true}
	if rawjson.Valid(json) {
		p.structure = newParser(rawjson.View(json), 0, maphash.MakeSeed()).value(0)
	}
	if p.structure != nil {
		p.roots = []*node{p.structure}
	}
	return p
}

func holdsData(root *node) bool { return len(root.inner().children) > 0 || !root.inner().isContainer() }

// locate finds the structure and the texts of a result.
func (p *Payload) locate(method string, result []byte, seed maphash.Seed) {
	offset := func(part []byte) int { return cap(p.message) - cap(part) }
	parse := func(part []byte) *node {
		if part == nil || string(part) == "null" {
			return nil
		}
		parser := newParser(rawjson.View(p.message), 0, seed)
		parser.At = offset(part)
		return parser.value(0)
	}
	var list string
	var routes [][]string
	switch method {
	case call.ToolsCall:
		p.structure = parse(rawjson.Field(result, "structuredContent"))
		list, routes = "content", [][]string{{"text"}, {"resource", "text"}}
	case call.ResourcesRead:
		list, routes = "contents", [][]string{{"text"}}
	case call.PromptsGet:
		list, routes = "messages", [][]string{{"content", "text"}, {"content", "resource", "text"}}
	default:
		p.structure = parse(result)
		if p.structure != nil {
			for _, member := range p.structure.children {
				member.protocol = slices.Contains([]string{"_meta", "resultType", "ttlMs", "cacheScope"}, member.key)
			}
		}
		return
	}
	index := 0
	rawjson.Members(rawjson.Field(result, list), func(_ string, item []byte) {
		for _, route := range routes {
			if raw := rawjson.Field(item, route...); len(raw) > 2 && raw[0] == '"' {
				p.blocks = append(p.blocks, &block{
					path: blockPath(list, index, route), raw: rawjson.View(raw), start: offset(raw), text: rawjson.Unquote(rawjson.View(raw)),
				})
				break
			}
		}
		index++
	})
}
