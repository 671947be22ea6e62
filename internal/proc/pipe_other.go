//go:build !linux

package proc

import "os"

// Widen does nothing, since only Linux can resize a pipe.
func Widen(*os.File) {}
