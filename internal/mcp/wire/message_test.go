package wire

import (
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/rawjson"
)

func TestParseReadsAsServersDo(t *testing.T) {
	m := Parse([]byte("\xef\xbb\xbf " + `{"method":"ping", "m\u0065thod" : "tools/call","params":{"id":2},"id":9007199254740993}` + "\r\n"))
	if m.Method != "tools/call" || string(m.ID) != "9007199254740993" || !m.IsRequest() {
		t.Errorf("got %+v", m)
	}
	for line, want := range map[string]bool{
		`{"jsonrpc":"2.0","id":0,"result":{},"error":null}`: true,
		`{"jsonrpc":"2.0","id":1,"result":{"cut`:            true,
		`{"level":"info","id":1}`:                           false,
		`[INFO] {"id":1,"result":2}`:                        false,
	} {
		if got := Parse([]byte(line)).IsResponse(); got != want {
			t.Errorf("IsResponse(%s) = %v", line, got)
		}
	}
}

func TestKeyTellsIDsApartAsPeersDo(t *testing.T) {
	same := func(a, b string) bool { return Key([]byte(a)) == Key([]byte(b)) }
	if !same(`1`, `1.0`) || !same(`"a"`, `"\u0061"`) || same(`1`, `"1"`) || same(`9007199254740993`, `9007199254740992`) {
		t.Error("ids are not compared by value and type")
	}
}

func TestWithIDChangesNothingElse(t *testing.T) {
	got := WithID([]byte(" {\"result\":{\"id\":1.0},\"id\" : 1 }\r\n"), []byte(`"x"`))
	if want := " {\"result\":{\"id\":1.0},\"id\" : \"x\" }\r\n"; string(got) != want {
		t.Errorf("got %q", got)
	}
}

func TestDeepNestingIsNotJSONAndNoCrash(t *testing.T) {
	deep := []byte(strings.Repeat("[", 10_000_000))
	if rawjson.Valid(deep) || Batch(deep) != nil || Parse(deep).IsRequest() {
		t.Error("took ten million brackets for a message")
	}
	if !rawjson.Valid([]byte(`["` + strings.Repeat("[", 2*rawjson.MaxDepth) + `"]`)) {
		t.Error("counted brackets inside a string")
	}
}

func TestStatusMessageCarriesTheWait(t *testing.T) {
	now := time.Date(2026, 3, 3, 10, 0, 0, 0, time.UTC)
	wait := RetryAfter(http.Header{"Retry-After": {"Tue, 03 Mar 2026 10:00:02 GMT"}}, now)
	want := `{"jsonrpc":"2.0","id":"a","error":{"code":-32603,"message":"HTTP 429 Too Many Requests (retry after 2 s)","data":{"status":429,"retry_after":2}}}`
	if got := string(StatusMessage([]byte(`"a"`), 429, wait, "")); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}`))
	f.Add([]byte(`[{"id":"1","error":{"code":1}},2]`))
	f.Fuzz(func(t *testing.T, frame []byte) {
		for _, message := range Messages(frame) {
			if m, valid := ParseValid(message); valid != rawjson.Valid(Trim(message)) || valid && !reflect.DeepEqual(m, Parse(message)) {
				t.Errorf("ParseValid(%q) = %+v, %v", message, m, valid)
			}
			renamed := WithID(message, []byte(`"other"`))
			if rawjson.Valid(message) && Parse(message).ID != nil && (!rawjson.Valid(renamed) || string(Parse(renamed).ID) != `"other"`) {
				t.Errorf("%q became %q", message, renamed)
			}
		}
	})
}
