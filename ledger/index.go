package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// indexWindow is how many later calls may begin before the index forgets a call. Events that come even
// later are collected in advance by findLateEvents.
const indexWindow = 1024

// An index knows where the events of the recent calls lie in the file. Messages
// stay on disk until their record is asked for, so memory depends neither on
// their size nor on the length of the run.
type index struct {
	file *os.File
	warn func(string)
	emit func(Record) bool

	next    extent // the first line not yet indexed
	calls   int
	pending []*indexedCall
	byID    map[string]*indexedCall
	// lateEvents holds the events that lie beyond their call's window, until the index reaches that
	// call.
	lateEvents map[string][]extent
}

type indexedCall struct {
	id  string
	seq int
	// events are those indexed so far. ahead are the late events that the index has yet to reach.
	events, ahead []extent
}

func (c *indexedCall) settled() bool {
	unsettled, ended := 0, false
	for _, event := range slices.Concat(c.events, c.ahead) {
		switch event.kind {
		case attemptEvent, heldEvent:
			unsettled++
		case settleEvent, releasedEvent:
			unsettled--
		case endEvent:
			ended = true
		}
	}
	return ended && unsettled <= 0
}

// An extent is a line's place in the file. Lines are counted from 0.
type extent struct {
	offset     int64
	size, line int
	// kind is that of the event, or torn.
	kind string
}

const torn = "torn"

// errStopped means that the reader wants no more records.
var errStopped = errors.New("enough records")

// scan visits the call events from the line at up to the offset end, and returns the next line. A last
// line with no line break may still be being written, so it is left for later unless final is set. The
// id is valid only during the visit.
func (x *index) scan(at extent, end int64, final bool, visit func(id string, at extent) error) (extent, error) {
	lines := bufio.NewReaderSize(io.NewSectionReader(x.file, at.offset, end-at.offset), 64<<10)
	var line []byte
	for {
		part, err := lines.ReadSlice('\n')
		line = append(line, part...)
		atEnd := errors.Is(err, io.EOF)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case atEnd && (!final || len(line) == 0):
			return at, nil
		case err != nil && !atEnd:
			return at, err
		}
		at.kind, at.size = kindOf(line), len(line)
		if at.kind != "" {
			if err := visit(rawjson.Get(line, "id").Str, at); err != nil {
				return at, err
			}
		}
		at, line = extent{offset: at.offset + int64(len(line)), line: at.line + 1}, line[:0]
	}
}

// kindOf returns "" for a blank line, and for an event of a later release.
func kindOf(line []byte) string {
	if len(bytes.TrimSpace(line)) == 0 {
		return ""
	}
	if !isWhole(line) {
		return torn
	}
	kinds := []string{callEvent, noteEvent, attemptEvent, settleEvent, gaveUpEvent, endEvent, heldEvent, releasedEvent}
	if i := slices.Index(kinds, rawjson.Get(line, "event").Str); i >= 0 {
		return kinds[i]
	}
	return ""
}

// findLateEvents fills x.lateEvents from the file's current content, and returns the offset at which
// that ends.
func (x *index) findLateEvents(final bool) (end int64, err error) {
	var recent [indexWindow]string
	isRecent, calls := map[string]bool{}, 0
	x.lateEvents = map[string][]extent{}
	next, err := x.scan(extent{}, math.MaxInt64, final, func(id string, at extent) error {
		switch {
		case at.kind == callEvent:
			oldest := &recent[calls%indexWindow]
			delete(isRecent, *oldest)
			*oldest, calls = strings.Clone(id), calls+1
			isRecent[*oldest] = true
		case at.kind != torn && !isRecent[id]:
			id = strings.Clone(id)
			x.lateEvents[id] = append(x.lateEvents[id], at)
		}
		return nil
	})
	return next.offset, err
}

// advance indexes the file up to an offset. Along the way it emits the calls that are ready and have
// left the window.
func (x *index) advance(end int64, final bool, ready func(*indexedCall) bool) (err error) {
	x.next, err = x.scan(x.next, end, final, func(id string, at extent) error {
		x.add(id, at)
		if at.kind != callEvent || x.calls%indexWindow != 0 {
			return nil
		}
		return x.release(func(c *indexedCall) bool { return c.seq <= x.calls-indexWindow && ready(c) })
	})
	return err
}

func (x *index) add(id string, at extent) {
	switch c := x.byID[id]; {
	case at.kind == torn:
		x.skip(at, "a torn record, as left by a killed process or a full disk")
	case at.kind == callEvent:
		x.calls++
		c = &indexedCall{id: strings.Clone(id), seq: x.calls, events: append(make([]extent, 0, 4), at), ahead: x.lateEvents[id]}
		delete(x.lateEvents, id)
		x.pending, x.byID[c.id] = append(x.pending, c), c
	case c != nil:
		c.events = append(c.events, at)
		if len(c.ahead) > 0 && c.ahead[0].offset == at.offset {
			c.ahead = c.ahead[1:]
		}
	case x.lateEvents[id] != nil:
		x.skip(at, "an event whose call is missing")
	}
}

func (x *index) skip(at extent, what string) {
	x.warn(fmt.Sprintf("%s:%d: skipped %s", x.file.Name(), at.line+1, what))
}

// release emits the calls that are ready, in order, and forgets them.
func (x *index) release(ready func(*indexedCall) bool) error {
	kept := x.pending[:0]
	for _, c := range x.pending {
		if !ready(c) {
			kept = append(kept, c)
			continue
		}
		delete(x.byID, c.id)
		if record, err := x.record(c); err != nil {
			return err
		} else if !x.emit(record) {
			return errStopped
		}
	}
	x.pending = kept
	return nil
}

func (x *index) record(c *indexedCall) (Record, error) {
	var a recordBuilder
	for _, at := range append(c.events, c.ahead...) {
		line := make([]byte, at.size)
		_, err := x.file.ReadAt(line, at.offset)
		if err == nil {
			err = a.add(line)
		}
		if err != nil {
			return Record{}, fmt.Errorf("%s:%d: damaged record: %w", x.file.Name(), at.line+1, err)
		}
	}
	a.record.Seq = c.seq
	return a.finish(), nil
}
