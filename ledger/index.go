package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/toolfault/toolfault/internal/wire"
)

// An index knows where each call's events lie in the file. Messages stay on
// disk until their record is asked for, so memory doesn't depend on their size.
type index struct {
	file *os.File
	warn func(string)

	calls []indexedCall // by seq - 1
	byID  map[string]int
	next  extent // the first line not yet indexed
}

type indexedCall struct {
	events    []extent
	unsettled int32
	ended     bool
}

func (c indexedCall) settled() bool { return c.ended && c.unsettled <= 0 }

// An extent is a line's place in the file. Lines are counted from 0.
type extent struct {
	offset     int64
	size, line uint32
}

// advance indexes what has been appended. A last line with no line break may
// still be being written, so it is left for later unless this is the final look.
func (x *index) advance(final bool) error {
	lines := bufio.NewReaderSize(io.NewSectionReader(x.file, x.next.offset, math.MaxInt64-x.next.offset), 64<<10)
	var line []byte
	for {
		part, err := lines.ReadSlice('\n')
		line = append(line, part...)
		atEnd := errors.Is(err, io.EOF)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case atEnd && (!final || len(line) == 0):
			return nil
		case err != nil && !atEnd:
			return err
		}
		x.next.size = uint32(len(line))
		x.add(line, x.next)
		x.next = extent{offset: x.next.offset + int64(len(line)), line: x.next.line + 1}
		line = line[:0]
	}
}

func (x *index) add(line []byte, at extent) {
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
	if !isWhole(line) {
		x.skip(at, "a torn record, as left by a killed process or a full disk")
		return
	}
	kind, id := wire.Get(line, "event").Str, wire.Get(line, "id").Str
	i, known := x.byID[id]
	switch kind {
	case callEvent:
		i = len(x.calls)
		x.byID[strings.Clone(id)] = i
		x.calls = append(x.calls, indexedCall{events: make([]extent, 0, 4)})
	case noteEvent, attemptEvent, settleEvent, gaveUpEvent, endEvent:
		if !known {
			x.skip(at, "an event whose call is missing")
			return
		}
	default:
		return
	}
	c := &x.calls[i]
	c.events = append(c.events, at)
	switch kind {
	case attemptEvent:
		c.unsettled++
	case settleEvent:
		c.unsettled--
	case endEvent:
		c.ended = true
	}
}

func (x *index) skip(at extent, what string) {
	x.warn(fmt.Sprintf("%s:%d: skipped %s", x.file.Name(), at.line+1, what))
}

func (x *index) record(i int) (Record, error) {
	var a assembly
	for _, at := range x.calls[i].events {
		line := make([]byte, at.size)
		_, err := x.file.ReadAt(line, at.offset)
		if err == nil {
			err = a.add(line)
		}
		if err != nil {
			return Record{}, fmt.Errorf("%s:%d: damaged record: %w", x.file.Name(), at.line+1, err)
		}
	}
	a.record.Seq = i + 1
	return a.finish(), nil
}
