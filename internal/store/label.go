package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/ledger"
)

// newestWithLabel returns the newest usable directory that has label, or "". If none is
// usable it returns another, so that the caller can say what is wrong with it.
// The dirs are in the order of their ids.
func newestWithLabel(dirs []string, label string, usable func(dir string) bool) string {
	var newest, unusable string
	var newestStart time.Time
	for _, dir := range slices.Backward(dirs) {
		if newest != "" && !sameSecond(dir, newest) {
			break
		}
		dirLabel, started := labelOf(dir)
		if dirLabel != label {
			continue
		}
		if !usable(dir) {
			unusable = cmp.Or(unusable, dir)
		} else if newest == "" || started.After(newestStart) {
			newest, newestStart = dir, started
		}
	}
	return cmp.Or(newest, unusable)
}

// labelOf returns "" for a directory that can't be read.
func labelOf(dir string) (label string, started time.Time) {
	if result, err := experiment.Load(dir); err == nil {
		return result.Label, result.Started
	}
	info, _ := ledger.Stat(dir)
	return info.Label, info.Started
}
