package exchange

import (
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

func TestATaskHandleLeavesItsCallUnfinishedWhateverItsID(t *testing.T) {
	for result, want := range map[string]bool{
		`{"resultType":"task","taskId":"t1"}`:     true,
		`{"resultType":"task","taskId":7}`:        true,
		`{"resultType":"task","taskId":""}`:       true,
		`{"resultType":"complete","taskId":"t1"}`: false,
		`{"task":{"taskId":"t1"}}`:                false, // the call asked for no task
	} {
		reply := call.Reply{Effect: call.Committed, Body: wire.ResultMessage([]byte("1"), []byte(result))}
		if _, got := interimKey(&call.Call{Method: call.ToolsCall}, reply); got != want {
			t.Errorf("%s: unfinished is %v", result, got)
		}
	}
}
