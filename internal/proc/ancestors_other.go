//go:build !linux && !darwin && !windows

package proc

func processInfoOf(int) (processInfo, bool) { return processInfo{}, false }
