package sample

import (
	"bytes"
	"encoding/json"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// LaidOutLike returns valid JSON with the indentation of a model, or with the
// spaces after its commas and colons, as Python writes them.
func LaidOutLike(model, data []byte) string {
	var out bytes.Buffer
	_ = json.Compact(&out, data) // it is valid
	compact := bytes.Clone(out.Bytes())
	out.Reset()
	if _, line, isIndented := bytes.Cut(model, []byte("\n")); isIndented {
		_ = json.Indent(&out, compact, "", string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]))
		return out.String()
	}
	if !bytes.Contains(model, []byte(`": `)) {
		return string(compact)
	}
	for at := 0; at < len(compact); at++ {
		start := at
		if compact[at] == '"' {
			at = rawjson.StringEnd(rawjson.View(compact), at+1)
		}
		out.Write(compact[start : at+1])
		if compact[at] == ',' || compact[at] == ':' {
			out.WriteByte(' ')
		}
	}
	return out.String()
}
