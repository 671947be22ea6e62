package resume

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
)

func TestSecondLegRepeatsTheHandshakeUnseen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const toolCall = `{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"a"}}` + "\n"
		opening := `{"id":1,"method":"initialize","params":{"capabilities":{"roots":{}}}}` + "\r\n" + `{"method":"notifications/initialized"}` + "\n" +
			`{"id":2,"method":"ping","params":{"pad":"` + strings.Repeat("x", MaxMessage) + `"}}` + "\n" +
			`{"id":3,"method":"logging/setLevel","params":{"level":"debug"}}` + "\n"
		var out bytes.Buffer
		stdio, invited := NewStdio(iotest.HalfReader(io.MultiReader(strings.NewReader(opening), strings.NewReader(toolCall))), &out), false

		first, got := stdio.Leg(func() bool { return invited }), make([]byte, len(opening))
		if _, err := io.ReadFull(first, got); err != nil || string(got) != opening {
			t.Fatalf("the first leg changed its input: %v", err)
		}
		invited = true
		time.Sleep(CheckInterval)
		if rest, _ := io.ReadAll(first); len(rest) > 0 || !first.Ended() || !stdio.Await() {
			t.Fatalf("the first leg went on with %q", rest)
		}

		second := stdio.Leg(func() bool { return false })
		var seen []string
		for lines := bufio.NewScanner(second); lines.Scan(); {
			m := wire.Parse(lines.Bytes())
			if seen = append(seen, m.Method+string(m.Params)); m.IsRequest() {
				_, _ = second.Out.Write(wire.Line(wire.ResultMessage(m.ID, []byte("{}"))))
			}
		}
		const want = `initialize{"capabilities":{"roots":{}}} notifications/initialized logging/setLevel{"level":"debug"} tools/call{"name":"a"}`
		if got := strings.Join(seen, " "); got != want || out.String() != `{"jsonrpc":"2.0","id":9,"result":{}}`+"\n" {
			t.Errorf("the server got %s\nand the agent %s", got, &out)
		}
	})
}
