package discover

import (
	"slices"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// seemsLocal reports whether a tool says that its world is closed, or else works on files.
func seemsLocal(name string, listing []byte) bool {
	if hint := rawjson.Field(listing, "annotations", "openWorldHint"); hint != nil {
		return string(hint) == "false"
	}
	words := names.Words(name)
	rawjson.Members(rawjson.Field(listing, "inputSchema", "properties"), func(argument string, _ []byte) {
		words = append(words, names.Words(argument)...)
	})
	mentions := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return names.Among(word, list) })
	}
	return mentions("file files filename directory dir path paths workdir cwd") &&
		!mentions("owner url uri host bucket drive channel method upload download id")
}
