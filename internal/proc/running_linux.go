package proc

// IsRunning reports whether a process has yet to exit. One that waits to be reaped has exited.
func IsRunning(pid int) bool {
	s, known := readStat(pid)
	return known && !s.exited
}
