//go:build !linux && !darwin && !windows

package proc

func lineageOf(int) (lineage, bool) { return lineage{}, false }
