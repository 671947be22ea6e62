package term

import (
	"bytes"
	"fmt"
	"io"
)

// JSON passes on what a json.Encoder writes, with the C1 control characters
// escaped. JSON allows them as they are, but a terminal obeys them.
type JSON struct{ Out io.Writer }

func (j JSON) Write(value []byte) (int, error) {
	const lead, firstC1, lastC1 = 0xc2, 0x80, 0x9f
	var safe []byte
	rest := value
	for at := bytes.IndexByte(rest, lead); at >= 0 && at+1 < len(rest); at = bytes.IndexByte(rest, lead) {
		if c := rest[at+1]; c >= firstC1 && c <= lastC1 {
			safe = fmt.Appendf(append(safe, rest[:at]...), `\u%04x`, c)
		} else {
			safe = append(safe, rest[:at+2]...)
		}
		rest = rest[at+2:]
	}
	_, err := j.Out.Write(append(safe, rest...))
	return len(value), err
}
