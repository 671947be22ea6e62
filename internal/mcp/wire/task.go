package wire

import (
	"bytes"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// metaRelatedTask names, in the reply to tasks/result, the task that the result is of.
const metaRelatedTask = MetaPrefix + "related-task"

// RelatedTask returns the related-task metadata of a reply, or nil.
func RelatedTask(frame []byte) []byte {
	if !bytes.Contains(frame, []byte("related-task")) {
		return nil
	}
	return rawjson.Field(Parse(frame).Result, "_meta", metaRelatedTask)
}

// WithRelatedTask sets a reply's related-task metadata, or removes it if related is
// nil. A reply whose result is no object stays as it is.
func WithRelatedTask(frame, related []byte) []byte {
	if bytes.Equal(RelatedTask(frame), related) {
		return frame
	}
	m, _ := ParseValid(frame)
	if !bytes.HasPrefix(m.Result, []byte("{")) {
		return frame
	}
	meta := rawjson.WithField(rawjson.Field(m.Result, "_meta"), metaRelatedTask, related)
	if string(meta) == "{}" {
		meta = nil
	}
	return rawjson.Replace(frame, m.Result, rawjson.WithField(m.Result, "_meta", meta))
}
