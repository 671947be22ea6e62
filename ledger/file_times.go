package ledger

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/timestamp"
)

// withStandardTimes rewrites a record's times as RFC 3339, the only form that encoding/json reads.
func withStandardTimes(line []byte) (_ []byte, err error) {
	paths := []string{"time"}
	for i := range rawjson.Get(line, "attempts.#").Int() {
		paths = append(paths, fmt.Sprintf("attempts.%d.at", i))
	}
	for _, path := range paths {
		value := rawjson.Get(line, path)
		switch at, ok := timestamp.Parse(value); {
		case ok:
			line, err = sjson.SetBytes(line, path, at.Format(time.RFC3339Nano))
		case value.Raw == `""`:
			line, err = sjson.DeleteBytes(line, path)
		case value.Type != gjson.Null:
			err = fmt.Errorf(`%q is %.60s, which can't be read as a time; write it as "2026-03-03T10:00:00Z", or as seconds since 1970`, path, value.Raw)
		}
		if err != nil {
			return nil, err
		}
	}
	return line, nil
}
