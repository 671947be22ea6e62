package ledger

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// The filter takes 4 MiB. With 2.5 million words in it, about one lookup in 200 is a false positive.
const (
	filterBits   = 1 << 25
	filterProbes = 4
)

// A wordFilter is a Bloom filter of the words in the run's calls and replies.
type wordFilter struct {
	mu   sync.RWMutex
	bits []uint64
	// offset is how many bytes of the events file have been added to the filter.
	offset int64
}

// Appeared reads what any process has added to the run since it was last called. It returns a function
// that reports whether a word, such as an identifier, occurs in the arguments or replies so far,
// ignoring case. False positives are possible, but are the same for the same calls. False negatives
// occur only for redacted text.
func (r *Run) Appeared() (func(word string) bool, error) {
	v := &r.seenWords
	if err := v.catchUp(r.path(eventsFile)); err != nil {
		return nil, fmt.Errorf("cannot read the ledger: %w", err)
	}
	return v.has, nil
}

func (v *wordFilter) catchUp(path string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if v.bits == nil {
		v.bits = make([]uint64, filterBits/64)
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(file, v.offset, math.MaxInt64-v.offset), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // a line with no line break may still be being written
		} else if err != nil {
			return err
		}
		v.offset += int64(len(line))
		if !isWhole(line) {
			continue
		}
		rawjson.Members(wire.Trim(line), func(key string, value []byte) {
			switch key { // times and ids differ between equal runs, and must not count
			case "tool", "arguments", "truth", "shown", "interim", "changes":
				payload.Fingerprints(rawjson.View(value), v.add)
			}
		})
	}
}

func probe(fingerprint, number uint64) (index, mask uint64) {
	bit := (fingerprint + number*(fingerprint>>32|1)) % filterBits
	return bit / 64, 1 << (bit % 64)
}

func (v *wordFilter) add(fingerprint uint64) {
	for number := range uint64(filterProbes) {
		index, mask := probe(fingerprint, number)
		v.bits[index] |= mask
	}
}

func (v *wordFilter) has(word string) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	fingerprint := payload.Fingerprint(word)
	for number := range uint64(filterProbes) {
		if index, mask := probe(fingerprint, number); v.bits[index]&mask == 0 {
			return false
		}
	}
	return true
}
