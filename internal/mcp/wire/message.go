package wire

import (
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Message is the top level of a JSON-RPC message. Its byte fields are raw
// JSON and slices of the frame; nil means absent.
type Message struct {
	Method                    string
	ID, Params, Result, Error []byte
	versioned                 bool
}

// Parse reads the top level of a frame without validating the rest, so a
// damaged reply still shows its id. Any other text gives a zero Message.
func Parse(frame []byte) Message {
	var m Message
	rawjson.Members(Trim(frame), m.setMember)
	return m.withoutNulls()
}

// ParseValid is Valid and Parse in one pass. A frame that is no JSON gives a zero Message.
func ParseValid(frame []byte) (m Message, valid bool) {
	frame = Trim(frame)
	if !rawjson.ValidMembers(frame, m.setMember, nil) {
		return Message{}, false
	}
	return m.withoutNulls(), true
}

func (m *Message) setMember(key string, value []byte) {
	switch key {
	case "jsonrpc":
		m.versioned = true
	case "method":
		m.Method = rawjson.Text(value)
	case "id":
		m.ID = value
	case "params":
		m.Params = value
	case "result":
		m.Result = value
	case "error":
		m.Error = value
	}
}

// withoutNulls is for servers that write both members and leave the unused one null.
func (m Message) withoutNulls() Message {
	if string(m.Error) == "null" {
		m.Error = nil
	}
	if m.Error != nil && string(m.Result) == "null" {
		m.Result = nil
	}
	return m
}

// HasID reports whether the message carries an id that a reply can echo.
func (m Message) HasID() bool { return m.ID != nil && string(m.ID) != "null" }

// IsRequest reports whether the message expects a reply.
func (m Message) IsRequest() bool { return m.Method != "" && m.HasID() }

// IsResponse reports whether the message answers a request. A line of a JSON
// log that happens to have an id does not.
func (m Message) IsResponse() bool {
	return m.Method == "" && m.HasID() && (m.versioned || m.Result != nil || m.Error != nil)
}

// IsError reports whether the message holds a JSON-RPC error, with an id or
// without, and not just any member of that name.
func (m Message) IsError() bool { return rawjson.Field(m.Error, "code") != nil }

// IsToolError reports whether the message is a result with isError set.
func (m Message) IsToolError() bool { return string(rawjson.Field(m.Result, "isError")) == "true" }

// ErrorCode returns the code of an error message, or 0.
func (m Message) ErrorCode() int { return int(gjson.ParseBytes(rawjson.Field(m.Error, "code")).Int()) }

// MaxBatch is the most messages that a batch may hold.
const MaxBatch = 1000

// Batch returns the members of a JSON-RPC batch, or nil for any other frame,
// such as a banner that starts with a bracket. It stops at one more than MaxBatch.
func Batch(frame []byte) [][]byte {
	array := Trim(frame)
	if len(array) == 0 || array[0] != '[' || !rawjson.Valid(array) {
		return nil
	}
	var members [][]byte
	rawjson.Members(array, func(_ string, member []byte) {
		if len(members) <= MaxBatch {
			members = append(members, member)
		}
	})
	return members
}

// Messages returns the members of a batch, or else the frame alone.
func Messages(frame []byte) [][]byte {
	if members := Batch(frame); members != nil {
		return members
	}
	return [][]byte{frame}
}

// Key returns a form of a raw id or token that is equal exactly when a peer
// would call the ids equal: 1 is 1.0 but not "1", and "a" is "\u0061".
func Key(id []byte) string {
	if len(id) > 0 && id[0] == '"' {
		return `"` + rawjson.Text(id)
	}
	for _, c := range id {
		if c == '.' || c == 'e' || c == 'E' {
			if number, err := strconv.ParseFloat(rawjson.View(id), 64); err == nil {
				return strconv.FormatFloat(number, 'f', -1, 64)
			}
		}
	}
	return string(id)
}

// WithID returns the frame under another id. A frame with none is returned as it is.
func WithID(frame, id []byte) []byte {
	old := Parse(frame).ID
	if old == nil || string(old) == string(id) {
		return frame
	}
	return rawjson.Replace(frame, old, id)
}

// The error codes that JSON-RPC defines. MCP reserves -32000 to -32099, so the
// shim's own errors never come from that range.
const (
	ParseError     = -32700
	InvalidRequest = -32600
	MethodNotFound = -32601
	InvalidParams  = -32602
	InternalError  = -32603
)

// RequestMessage builds a request, or a notification if id is nil.
func RequestMessage(id []byte, method string, params []byte) []byte {
	return rawjson.Object([]rawjson.Member{{Key: "jsonrpc", Value: []byte(`"2.0"`)}, {Key: "id", Value: id}, {Key: "method", Value: rawjson.Quote(method)}, {Key: "params", Value: params}})
}

// ResultMessage builds the message that answers id with a raw result.
func ResultMessage(id, result []byte) []byte { return response(id, "result", result) }

// ErrorMessage builds the message that answers id with an error. Data is raw
// JSON, or nil.
func ErrorMessage(id []byte, code int, text string, data []byte) []byte {
	object := strconv.AppendInt([]byte(`{"code":`), int64(code), 10)
	object = append(append(object, `,"message":`...), rawjson.Quote(text)...)
	if data != nil {
		object = append(append(object, `,"data":`...), data...)
	}
	return FailureMessage(id, append(object, '}'))
}

// OwnErrorMessage builds the message that answers id with an error of toolfault's own, and says whose it is.
func OwnErrorMessage(id []byte, code int, text string) []byte {
	return ErrorMessage(id, code, "toolfault: "+text, nil)
}

// FailureMessage builds the message that answers id with a raw error object.
func FailureMessage(id, failure []byte) []byte { return response(id, "error", failure) }

func response(id []byte, member string, value []byte) []byte {
	if id == nil {
		id = []byte("null")
	}
	out := make([]byte, 0, len(id)+len(value)+40)
	out = append(append(out, `{"jsonrpc":"2.0","id":`...), id...)
	out = append(append(append(out, `,"`...), member...), `":`...)
	return append(append(out, value...), '}')
}

// Array joins raw values into a JSON array.
func Array(values [][]byte) []byte {
	array := []byte{'['}
	for i, value := range values {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, Trim(value)...)
	}
	return append(array, ']')
}
