package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/toolfault/toolfault/call"
)

// The counts file is a series of hash tables, each twice the size of the one
// before. A key lives in the first table where its bucket had room. Nothing ever
// moves, so one small write is the whole of each change, and nothing is cached.
const (
	digestSize   = 24
	slotSize     = digestSize + 8
	bucketSize   = 16 * slotSize
	firstBuckets = 16
)

// Count adds one to each key and returns the new counts, with no other process
// of the run in between. Only digests of the keys are stored.
func (r *Run) Count(keys ...string) ([]int, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	counts := make([]int, len(keys))
	err := r.lock.Do(func() (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			counts[i], err = r.increment(sha256.Sum256([]byte(keys[i])))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot count the call in the ledger: %w", err)
	}
	return counts, nil
}

func (r *Run) increment(sum [sha256.Size]byte) (int, error) {
	digest, hash := sum[:digestSize], binary.LittleEndian.Uint64(sum[digestSize:])
	bucket := make([]byte, bucketSize)
	for buckets := uint64(firstBuckets); ; buckets *= 2 {
		offset := int64(buckets-firstBuckets+hash%buckets) * bucketSize
		n, err := r.counts.ReadAt(bucket, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		clear(bucket[n:])
		for at := 0; at < bucketSize; at += slotSize {
			slot := bucket[at : at+slotSize]
			count := binary.LittleEndian.Uint64(slot[digestSize:])
			if count == 0 || bytes.Equal(slot[:digestSize], digest) {
				copy(slot, digest)
				binary.LittleEndian.PutUint64(slot[digestSize:], count+1)
				_, err := r.counts.WriteAt(slot, offset+int64(at))
				return int(count + 1), err
			}
		}
	}
}

// Update replaces the small value under key with the result of change, and returns the new value. It
// is atomic across the run's processes. A new key's old value is nil, and an empty value removes the
// key. The key is stored as a digest, but the value as it is, so it must hold no secret. change must
// not call the Run's methods.
func (r *Run) Update(key string, change func(old []byte) []byte) ([]byte, error) {
	var value []byte
	err := r.update(key, func(old []byte) ([]byte, error) {
		value = change(old)
		return value, nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot update the run's state: %w", err)
	}
	return value, nil
}

func (r *Run) update(key string, change func(old []byte) ([]byte, error)) error {
	sum := sha256.Sum256([]byte(key))
	path := r.path(statePrefix + hex.EncodeToString(sum[:16]))
	return r.lock.Do(func() error {
		old, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		value, err := change(bytes.Clone(old))
		if err != nil || bytes.Equal(value, old) {
			return err
		}
		if len(value) == 0 {
			return os.Remove(path)
		}
		return replaceFile(path, value)
	})
}

// RedactedArguments returns a call's arguments as its record has them, which is fit for Update.
func (r *Run) RedactedArguments(c *call.Call) []byte {
	return withoutSecrets(r.redactor.JSON(asJSON(c.Arguments)), c.Secrets)
}

// HoldsSecret reports whether redaction would change a valid JSON value. Such a value must not be
// stored with Update.
func (r *Run) HoldsSecret(value []byte) bool { return !bytes.Equal(r.redactor.JSON(value), value) }

// AddSecret has the run redact a short-lived secret from now on, such as an access token that was fetched after Open.
func (r *Run) AddSecret(secret string) { r.redactor.Add(secret) }
