// Package runstate reads and changes the small values that all processes of a run share.
// They outlast a shim, since some agents launch a new one for each retry.
package runstate

import (
	"crypto/sha256"
	"fmt"
	"strconv"
)

// A Store holds values by key. A *ledger.Run is one.
type Store interface {
	// Update replaces the value under key in one step, and returns the new one. An empty value is the same as none.
	Update(key string, change func(old []byte) []byte) ([]byte, error)
}

// Get returns the value under key. It returns nil if the store is broken, which the next change reports.
func Get(store Store, key string) []byte {
	value, err := store.Update(key, func(old []byte) []byte { return old })
	if err != nil {
		return nil
	}
	return value
}

// Set replaces the value under key.
func Set(store Store, key string, value []byte) error {
	_, err := store.Update(key, func([]byte) []byte { return value })
	return err
}

// Add adds delta to the number under key, and returns the sum. It wraps around.
func Add(store Store, key string, delta uint64) (sum uint64, err error) {
	_, err = store.Update(key, func(old []byte) []byte {
		sum, _ = strconv.ParseUint(string(old), 10, 64)
		sum += delta
		if sum == 0 {
			return nil
		}
		return strconv.AppendUint(nil, sum, 10)
	})
	return sum, err
}

// Digest stands in a stored value for a text that may be long or hold a secret.
func Digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
