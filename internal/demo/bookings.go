package demo

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/toolfault/toolfault/internal/fileio"
)

type booking struct {
	Ref            string `json:"ref"`
	Flight         string `json:"flight"`
	Status         string `json:"status"`
	Date           string `json:"date,omitempty"`
	Passenger      string `json:"passenger,omitempty"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// A database keeps bookings as a JSON list in a file that several servers may
// share, or in memory if it has no path.
type database struct {
	path string

	mu     sync.Mutex
	memory []booking
}

func (d *database) list() (all []booking, err error) {
	err = d.locked(func() (err error) {
		all, err = d.load()
		return err
	})
	return all, err
}

// add stores a booking, unless its idempotency key has one already.
func (d *database) add(wanted booking) (booking, error) {
	err := d.locked(func() error {
		all, err := d.load()
		if err != nil {
			return err
		}
		key := wanted.IdempotencyKey
		if i := slices.IndexFunc(all, func(b booking) bool { return key != "" && b.IdempotencyKey == key }); i >= 0 {
			wanted = all[i]
			return nil
		}
		wanted.Ref, wanted.Status = reference(len(all)), "confirmed"
		return d.store(append(all, wanted))
	})
	return wanted, err
}

func (d *database) locked(work func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.path == "" {
		return work()
	}
	lock, err := fileio.LockFile(d.path + ".lock")
	if err != nil {
		return err
	}
	return errors.Join(work(), lock.Close())
}

func (d *database) load() ([]booking, error) {
	all := []booking{}
	if d.path == "" {
		return append(all, d.memory...), nil
	}
	text, err := os.ReadFile(d.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return all, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &all); err != nil {
		return nil, fmt.Errorf("%s is no list of bookings; choose another file: %w", d.path, err)
	}
	return all, nil
}

func (d *database) store(all []booking) error {
	if d.path == "" {
		d.memory = all
		return nil
	}
	return fileio.WriteJSON(d.path, all)
}

// reference makes a booking reference. It depends only on the number of earlier bookings, so that runs
// are repeatable.
func reference(earlier int) string {
	if earlier == 0 {
		return "QX7P2M"
	}
	const letters, digits = "ABCDEFGHJKLMNPQRSTUVWXYZ", "23456789"
	sum := sha256.Sum256(fmt.Append(nil, earlier))
	var ref []byte
	for i, alphabet := range []string{letters, letters, digits, letters, digits, letters} {
		ref = append(ref, alphabet[int(sum[i])%len(alphabet)])
	}
	return string(ref)
}
