package intent

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// KeyPath returns the gjson path at which a call has or could have an idempotency key.
// It is "" unless the config or the tool's schema says that the tool takes one.
func KeyPath(tool call.Tool, arguments []byte) string {
	if tool.IdempotencyKey != "" {
		return tool.IdempotencyKey
	}
	return keyPathIn(tool.Name, tool.InputSchema, tool.InputSchema, arguments)
}

// keyPathIn looks only into the objects that the call has, since to add one may mean something else.
func keyPathIn(tool string, root, schema, object []byte) (path string) {
	best := 0
	rawjson.Members(propertiesOf(root, schema), func(name string, property []byte) {
		value, rank, found := rawjson.Field(object, name), 0, gjson.Escape(name)
		switch folded := names.Fold(name); {
		case len(value) > 0 && value[0] == '{':
			if inner := keyPathIn(tool, root, property, value); inner != "" {
				rank, found = 2, found+"."+inner
			}
		case !IsKey(name), rawjson.Text(rawjson.Field(property, "type")) == "boolean":
		case value != nil && !names.Among(string(value), `null ""`) && !couldBeKey(value):
		case value == nil && names.Among(folded, "nonce requesttoken"): // these may have a meaning that a made-up value would break
		case folded != "requestid":
			rank = 3
		case !actsOnRequest(tool, object):
			rank = 1
		}
		if rank > best {
			best, path = rank, found
		}
	})
	return path
}

// propertiesOf follows a reference within the schema, as Pydantic writes for a nested model.
func propertiesOf(root, schema []byte) []byte {
	if pointer, isLocal := strings.CutPrefix(rawjson.Text(rawjson.Field(schema, "$ref")), "#/"); isLocal {
		schema = rawjson.Field(root, strings.Split(pointer, "/")...)
	}
	return rawjson.Field(schema, "properties")
}
