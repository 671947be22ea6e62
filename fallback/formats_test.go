package fallback

import (
	"os"
	"strings"
	"testing"
)

func TestTriesOfEachFormat(t *testing.T) {
	const key = `fallback "shop" tries`
	stored, err := os.ReadFile("../testdata/formats/state-v1/tries.json")
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(Rules{}, refused)
	r.state[key] = stored
	r.expect(t, write, `{"seat":1}`, "shop")
	r.expect(t, write, `{"seat":2}`, "shop backup")

	r.state[key] = []byte(`{"v":2}`)
	if reply := r.expect(t, write, `{"seat":3}`, ""); reply.Err == nil || !strings.Contains(reply.Err.Error(), "upgrade toolfault") {
		t.Errorf("a later format gave the error %v", reply.Err)
	}
}
