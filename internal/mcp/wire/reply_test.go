package wire

import (
	"reflect"
	"testing"

	"github.com/toolfault/toolfault/internal/rawjson"
)

func TestParseReplyFindsWhatSeparatePassesDo(t *testing.T) {
	for _, frame := range []string{
		`{"id":1,"result":{"content":[{"isError":false}],"isError":true,"resultType":"task","task":{"taskId":"t"}}}` + "\n",
		`{"id":1,"result":{"isError":true,"is\u0045rror":false,"inner":{"task":1}}}`,
		`{"result":{"isError":true},"result":{}}`,
		`{"params":{"isError":true},"result":{},"error":{"task":{}},"resultType":"task"}`,
		`{"result":[{"isError":true}]}`,
		`{"result":null,"error":{"code":1}}`,
		`{"id":1,"result":{"isError":true}`,
		`[{"id":1,"result":{"isError":true}}]`,
		``,
	} {
		m, valid := ParseValid([]byte(frame))
		marks := ResultMarks{rawjson.Field(m.Result, "isError"), rawjson.Field(m.Result, "resultType"), rawjson.Field(m.Result, "task")}
		want, got := Reply{m, marks, []byte(frame), valid}, ParseReply([]byte(frame))
		if !reflect.DeepEqual(got, want) || got.IsToolError() != m.IsToolError() {
			t.Errorf("%s gives %+v, want %+v", frame, got, want)
		}
	}
}
