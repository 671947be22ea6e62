package intent

import (
	"maps"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// ByArguments reports whether it is a call's arguments that make it a read or a
// write, so that the next call to its tool may be the other.
func ByArguments(tool call.Tool, arguments []byte) bool {
	rules := rulesOf(tool)
	if len(rules.ReadWhen)+len(rules.WriteWhen) > 0 {
		return true
	}
	_, found := lookInside(tool.Name, arguments)
	return found && rules.Write == nil
}

// DecidingArguments returns, sorted, the arguments by which a listed tool reads in
// one call and writes in another. It goes by the config and the tool's schema.
func DecidingArguments(tool call.Tool) (deciding []string) {
	rules := rulesOf(tool)
	for _, pattern := range slices.Concat(rules.WriteWhen, rules.ReadWhen) {
		deciding = slices.AppendSeq(deciding, maps.Keys(pattern))
	}
	rawjson.Members(rawjson.Field(tool.InputSchema, "properties"), func(name string, schema []byte) {
		reads, writes := false, false
		for _, sample := range samplesFor(tool.Name, name, schema) {
			write := ForCall(tool, rawjson.Object([]rawjson.Member{{Key: name, Value: rawjson.Quote(sample)}})).Write
			reads, writes = reads || !write, writes || write
		}
		if reads && writes {
			deciding = append(deciding, name)
		}
	})
	slices.Sort(deciding)
	return slices.Compact(deciding)
}

// samplesFor returns values for an argument that would read and write, if it is of a sort that can.
func samplesFor(tool, argument string, schema []byte) []string {
	if choices := textsOf(rawjson.Field(schema, "enum")); choices != nil {
		return choices
	}
	switch key := names.Fold(argument); {
	case names.Among(key, "query queries querystring"):
		// Most are search terms.
		about := names.LetterWords(tool + " " + rawjson.Text(rawjson.Field(schema, "description")))
		if !hasAny(about, "sql sqlite mysql postgres cypher db database execute run") && names.Fold(tool) != "query" {
			return nil
		}
		fallthrough
	case names.Among(key, sqlArguments):
		return []string{"SELECT 1", "DELETE FROM t"}
	case names.Among(key, shellArguments):
		return []string{"ls", "rm f"}
	case names.Among(key, actionArguments) && key != "mode":
		return []string{"get", "delete"}
	}
	return nil
}
