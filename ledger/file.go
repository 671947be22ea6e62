package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// maxRecordBytes has room for arguments, truth and shown, each at the default limit of a message.
const maxRecordBytes = 256 << 20

// readFile reads call records, one a line, that any harness may have written.
func readFile(path string, emit func(Record) bool) error {
	file, err := fileio.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()

	// Windows PowerShell turns redirected output into UTF-16 with a byte order mark.
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxRecordBytes)
	lines.Split(recordSplitter())
	number, seq := 1, 0
	for ; lines.Scan(); number++ {
		line := wire.Trim(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		record, err := ParseRecord(line)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
		if record.Seq == 0 {
			record.Seq = seq + 1
		}
		seq = max(seq, record.Seq)
		if !emit(record) {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the record is over the limit of %d MiB; read the run's directory instead", path, number, maxRecordBytes>>20)
	}
	return lines.Err()
}

// recordSplitter is like bufio.ScanLines, but searches a long line only once. It does not wait for the
// end of a line that does not start like a record, since the file may be of any kind.
func recordSplitter() bufio.SplitFunc {
	const sniffBytes = 64 // how much of a line is checked for an opening brace
	searched := 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		start := wire.Trim(data[:min(len(data), sniffBytes)])
		notRecord := len(data) >= sniffBytes && len(start) > 0 && start[0] != '{'
		if !atEOF && !notRecord && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, true)
	}
}

// ParseRecord reads and checks one call record.
func ParseRecord(line []byte) (Record, error) {
	var r Record
	err := json.Unmarshal(line, &r)
	if err != nil && r.V <= version && rawjson.Valid(line) {
		if line, err = withStandardTimes(line); err != nil {
			return r, err
		}
		r = Record{}
		err = json.Unmarshal(line, &r)
	}
	var mistyped *json.UnmarshalTypeError
	switch {
	case r.V > version:
		return r, newerFormat(r.V)
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return r, fmt.Errorf("%q cannot be a JSON %s", mistyped.Field, mistyped.Value)
	case !bytes.HasPrefix(line, []byte("{")):
		return r, errors.New("not a call record; each line must be one JSON object")
	case err != nil:
		return r, fmt.Errorf("not a call record (%w); each line must be one JSON object", err)
	}
	for _, name := range []string{"tool", "effect", "shown"} {
		if rawjson.Field(line, name) == nil {
			return r, fmt.Errorf(`the record has no %q; "tool", "effect" and "shown" are required`, name)
		}
	}
	if intent.EffectRank(r.Effect) == 0 {
		return r, fmt.Errorf("unknown effect %q; it must be not_run, committed, failed or unknown", r.Effect)
	}
	for _, m := range []*Message{r.Truth, r.Shown} {
		if m == nil {
			continue
		}
		// Many harnesses write every member, and leave the unused ones null.
		if string(m.Error) == "null" {
			m.Error = nil
		}
		if string(m.Result) == "null" && (m.Error != nil || m.Raw != nil) {
			m.Result = nil
		}
		if m.Result == nil && m.Error == nil && m.Raw == nil && m.Status == 0 {
			return r, errors.New(`"truth" and "shown" must each hold "result", "error" or "raw", or be null`)
		}
	}
	r.V = version
	return r, nil
}
