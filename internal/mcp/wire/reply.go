package wire

import "github.com/toolfault/toolfault/internal/rawjson"

// A Reply is a server's frame with all that a relay asks of it, found in one pass.
// Only Frame is set if that is no JSON.
type Reply struct {
	Message
	ResultMarks
	Frame []byte
	Valid bool
}

// ResultMarks are the members of a result that say how its call ended, as raw JSON or nil.
type ResultMarks struct{ IsErrorFlag, ResultType, Task []byte }

// ParseReply is ParseValid, and also finds the result's marks.
func ParseReply(frame []byte) Reply {
	r := Reply{Frame: frame, Valid: true}
	var marks ResultMarks // those of the member that is being read
	member := func(key string, value []byte) {
		r.setMember(key, value)
		if key == "result" {
			r.ResultMarks = marks
		}
		marks = ResultMarks{}
	}
	if !rawjson.ValidMembers(Trim(frame), member, marks.set) {
		return Reply{Frame: frame}
	}
	r.Message = r.withoutNulls()
	return r
}

func (m *ResultMarks) set(key string, value []byte) {
	switch key {
	case "isError":
		m.IsErrorFlag = value
	case "resultType":
		m.ResultType = value
	case "task":
		m.Task = value
	}
}

// IsToolError is Message.IsToolError without a second pass over the result.
func (r Reply) IsToolError() bool { return string(r.IsErrorFlag) == "true" }
