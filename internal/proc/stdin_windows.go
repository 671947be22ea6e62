package proc

import "os"

// PolledStdin returns nil, since a read of an inherited pipe always holds a thread on Windows.
func PolledStdin() (in *os.File, restore func()) { return nil, nil }
