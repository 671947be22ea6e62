package payload

import "testing"

func TestSet(t *testing.T) {
	for _, c := range []struct {
		json  string
		paths []string
		want  string
	}{
		{` {"a": 1.0, "b": 2 }`, []string{"b", "c"}, ` {"a": 1.0, "b": 7,"c":7 }`},
		{`{}`, []string{"a.b", "a.c", `x\.y.0`}, `{"a":{"b":7,"c":7},"x.y":[7]}`},
		{`{"l":[{"a":1},{}]}`, []string{"l.#.a", "l.2", "l.9"}, `{"l":[{"a":7},{"a":7},7]}`},
		{`{"s":"{\"a\":1}"}`, []string{"s.b"}, `{"s":"{\"a\":1,\"b\":7}"}`},
		{`{"a":7.0}`, []string{"a", "a.b", "z*", "l.#.a"}, `{"a":7.0}`},
		{`3`, []string{"@this"}, `7`},
		{`{"a":`, []string{"a"}, `{"a":`},
	} {
		p := Of([]byte(c.json))
		for _, path := range c.paths {
			p.Set(path, []byte("7"))
		}
		if got, changes := p.Render(); string(got) != c.want || (len(changes) == 0) != (c.json == c.want) {
			t.Errorf("%s with %q: got %s and %s, want %s", c.json, c.paths, got, changes, c.want)
		}
	}
}
