package runstate

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Versioned is a value that is stored as {"v": Version, Name: value}. One in a
// later format is refused, and left as it is.
type Versioned[T any] struct {
	Store   Store
	Key     string
	Name    string
	Version int
}

// Get returns the value, which is zero if there is none.
func (v Versioned[T]) Get() (T, error) { return v.decode(Get(v.Store, v.Key)) }

// Update changes the value in one step. A nil or empty one removes the key.
func (v Versioned[T]) Update(change func(old T) T) error {
	var formatErr error
	_, err := v.Store.Update(v.Key, func(old []byte) []byte {
		var value T
		if value, formatErr = v.decode(old); formatErr != nil {
			return old
		}
		var raw []byte
		if raw, formatErr = json.Marshal(change(value)); formatErr != nil {
			return old
		}
		switch string(raw) {
		case "null", "[]", "{}":
			return nil
		}
		return fmt.Appendf(nil, `{"v":%d,%q:%s}`, v.Version, v.Name, raw)
	})
	return cmp.Or(err, formatErr)
}

func (v Versioned[T]) decode(stored []byte) (value T, err error) {
	if len(stored) == 0 {
		return value, nil
	}
	if found := rawjson.Get(stored, "v").Int(); found > int64(v.Version) {
		return value, fmt.Errorf("the run has its %s in format %d, but this toolfault reads only %d; upgrade toolfault", v.Name, found, v.Version)
	}
	if err := json.Unmarshal(rawjson.Field(stored, v.Name), &value); err != nil {
		return value, fmt.Errorf("the run's record of its %s is damaged (%w); start a new run", v.Name, err)
	}
	return value, nil
}
