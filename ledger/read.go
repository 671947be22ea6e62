package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/toolfault/toolfault/internal/wait"
)

const followInterval = 100 * time.Millisecond

// Info describes a run directory.
type Info struct {
	Seed    int64
	Label   string
	Started time.Time
	// Active is when the run was last written to.
	Active   time.Time
	HasCalls bool
}

// Stat describes the run in dir without reading its calls.
func Stat(dir string) (Info, error) {
	h, err := readHeader(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Info{}, fmt.Errorf("%s holds no run: %w", dir, err)
	} else if err != nil {
		return Info{}, err
	}
	info := Info{Seed: h.Seed, Label: h.Label, Started: h.Started, Active: h.Started}
	if events, err := os.Stat(filepath.Join(dir, eventsFile)); err == nil && events.Size() > 0 {
		info.Active, info.HasCalls = events.ModTime(), true
	}
	return info, nil
}

// Read yields the records of a run directory or of a file of call records, in
// order. An error is the last thing yielded. warn, unless nil, is told of each
// torn record that was skipped.
func Read(path string, warn func(string)) iter.Seq2[Record, error] {
	done, cancel := context.WithCancel(context.Background())
	cancel()
	return Follow(done, path, warn)
}

// Follow is Read for a live run. It yields each call once, when it has settled,
// so not always in order. When ctx ends it yields the rest as they stand.
// A file of call records is read to its end, and not followed.
func Follow(ctx context.Context, path string, warn func(string)) iter.Seq2[Record, error] {
	if warn == nil {
		warn = func(string) {}
	}
	return func(yield func(Record, error) bool) {
		emit := func(r Record) bool { return yield(r, nil) }
		stat, err := os.Stat(path)
		if err == nil && stat.IsDir() {
			err = followRun(ctx, path, warn, emit)
		} else if err == nil {
			err = readFile(path, emit)
		}
		if err != nil {
			yield(Record{}, err)
		}
	}
}

func followRun(ctx context.Context, dir string, warn func(string), emit func(Record) bool) error {
	if _, err := Stat(dir); err != nil {
		return err
	}
	file, err := os.Open(filepath.Join(dir, eventsFile))
	// The run's creator writes the header first.
	for errors.Is(err, fs.ErrNotExist) {
		if wait.Sleep(ctx, followInterval) != nil {
			return nil
		}
		file, err = os.Open(filepath.Join(dir, eventsFile))
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()

	x := &index{file: file, warn: warn, emit: emit, byID: map[string]*indexedCall{}}
	if err := x.follow(ctx); !errors.Is(err, errStopped) {
		return err
	}
	return nil
}

func (x *index) follow(ctx context.Context) error {
	all := func(*indexedCall) bool { return true }
	final, ready := ctx.Err() != nil, (*indexedCall).settled
	if final {
		ready = all // findLateEvents has seen every event, so no call needs to wait
	}
	end, err := x.findLateEvents(final)
	if err != nil {
		return err
	}
	for ; ; end, final = math.MaxInt64, ctx.Err() != nil {
		if err := x.advance(end, final, ready); err != nil {
			return err
		}
		if final {
			return x.release(all)
		}
		if err := x.release(ready); err != nil {
			return err
		}
		_ = wait.Sleep(ctx, followInterval) // the next round is the last if ctx has ended
	}
}
