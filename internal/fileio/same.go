package fileio

import (
	"os"
)

// SameFile reports whether two paths lead to one existing file.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
