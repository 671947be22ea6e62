// Package ledger keeps the ground truth of a run: each call, what it did at a
// server, and what the agent was shown. Secrets are redacted before they reach
// the disk, and any number of processes may write to one run.
package ledger

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/redact"
)

// version is the format version of both the run directory and the call record. New fields and new
// kinds of event don't raise it, since readers ignore what they don't know.
const version = 1

// The contents of a run directory.
const (
	headerFile   = "run.json"
	eventsFile   = "events.jsonl"
	observedFile = "observed.jsonl"
	countsFile   = "counts"
	lockFile     = "lock"
	statePrefix  = "state-"
)

// Options configure one process's access to a run.
type Options struct {
	// Seed and Label apply only in the process that creates the run. If Seed is nil, a random one is
	// chosen.
	Seed  *int64
	Label string
	// Patterns are regular expressions for further secrets.
	Patterns []string
	// Secrets are literal secrets, such as those in upstream headers.
	Secrets []string
	// Now is the clock; nil means time.Now.
	Now func() time.Time
	// Ended, if set, is told of each call of this process as it ends, before the agent has the reply.
	// It must be safe for concurrent use, and must copy Arguments to keep them. The record is an outline:
	// the call, its faults, effect, ending and duration, and replies with their status but no content.
	Ended func(Record)
}

// A Run is a ledger that is open for writing. It is safe for concurrent use.
type Run struct {
	dir      string
	seed     int64
	now      func() time.Time
	ended    func(Record)
	redactor *redact.Redactor

	// dirHold keeps prune from deleting the directory.
	dirHold        io.Closer
	lock           *fileio.Lock
	events, counts *os.File

	// A call's id is writer plus a counter, so processes need no coordination to make unique ids.
	writer        string
	calls         atomic.Int64
	buffers       sync.Pool
	droppingCache atomic.Bool

	seenWords wordFilter
}

type header struct {
	V       int       `json:"v"`
	Seed    int64     `json:"seed"`
	Label   string    `json:"label,omitempty"`
	Started time.Time `json:"started"`
}

// Open creates the run in dir, or joins the one that is there and takes its seed.
func Open(dir string, o Options) (*Run, error) {
	redactor, err := redact.New(o.Patterns, o.Secrets)
	if err != nil {
		return nil, err
	}
	r := &Run{dir: dir, now: o.Now, ended: o.Ended, redactor: redactor, writer: rand.Text()[:10]}
	if r.now == nil {
		r.now = time.Now
	}
	if err := r.open(o); err != nil {
		_ = r.Close() // the first error is the one to report
		return nil, fmt.Errorf("cannot open the ledger in %s: %w", dir, err)
	}
	return r, nil
}

func (r *Run) open(o Options) (err error) {
	if r.dir, err = filepath.Abs(r.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	if r.dirHold, err = fileio.HoldDir(r.dir); err != nil {
		return err
	}
	if r.lock, err = fileio.OpenLock(r.path(lockFile)); err != nil {
		return err
	}
	if err := r.lock.Do(func() error { return r.createOrJoin(o) }); err != nil {
		return err
	}
	if r.events, err = openLog(r.path(eventsFile)); err != nil {
		return err
	}
	r.counts, err = os.OpenFile(r.path(countsFile), os.O_RDWR|os.O_CREATE, 0o600)
	return err
}

func (r *Run) createOrJoin(o Options) error {
	stored, err := readHeader(r.dir)
	if !errors.Is(err, fs.ErrNotExist) {
		r.seed = stored.Seed
		return err
	}
	r.seed = mathrand.Int64N(math.MaxInt32)
	if o.Seed != nil {
		r.seed = *o.Seed
	}
	text, err := json.Marshal(header{version, r.seed, r.redactor.Text(o.Label), r.now().UTC()})
	if err != nil {
		return err
	}
	return replaceFile(r.path(headerFile), append(text, '\n'))
}

func readHeader(dir string) (header, error) {
	path := filepath.Join(dir, headerFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return header{}, err
	}
	var h header
	err = json.Unmarshal(text, &h)
	switch {
	case h.V > version:
		return h, fmt.Errorf("%s: %w", path, newerFormat(h.V))
	case err != nil || h.V < 1:
		return h, fmt.Errorf("%s is damaged, or is not toolfault's; use another directory", path)
	}
	return h, nil
}

func newerFormat(v int) error {
	return fmt.Errorf("format version %d is newer than this toolfault reads (%d); upgrade toolfault", v, version)
}

// Seed returns the seed that all processes of the run share.
func (r *Run) Seed() int64 { return r.seed }

// Dir returns the run's directory, as an absolute path.
func (r *Run) Dir() string { return r.dir }

// Close releases the run's files. Calls that come later are refused.
func (r *Run) Close() error {
	var err error
	if r.lock != nil {
		err = r.lock.Close()
	}
	for _, file := range []*os.File{r.events, r.counts} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	if r.dirHold != nil {
		err = errors.Join(err, r.dirHold.Close())
	}
	return err
}

func (r *Run) path(name string) string { return filepath.Join(r.dir, name) }

func openLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// replaceFile replaces a file atomically, so a crash leaves either the old content or the new. The
// caller holds the run's lock.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
