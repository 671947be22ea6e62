package evidence

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// namesOneThing reports whether a result has an object that goes by both values, such as a channel with its id and its name.
func namesOneThing(data []byte, a, b string) bool {
	if len(data) == 0 || data[0] != '{' && data[0] != '[' {
		return false
	}
	hasA, hasB, inside := false, false, false
	rawjson.Members(data, func(key string, value []byte) {
		if words := names.Words(key); len(words) > 0 && len(words) <= 2 && names.Among(words[len(words)-1], "id uuid key slug name title login email") {
			text := strings.Trim(string(value), `"`)
			hasA, hasB = hasA || strings.EqualFold(text, a), hasB || strings.EqualFold(text, b)
		}
		inside = inside || namesOneThing(value, a, b)
	})
	return hasA && hasB || inside
}
