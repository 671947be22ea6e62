package proc

import (
	"fmt"
	"os"
)

// Ancestors returns a name for each process above ours, the parent first. A name
// includes the start time, so a process that reuses the id has another.
func Ancestors() []string {
	const deepest = 64 // ids can form a loop on Windows, once a parent's is reused
	var names []string
	for pid := os.Getppid(); pid > 0 && len(names) < deepest; {
		l, known := lineageOf(pid)
		if !known {
			break
		}
		if !l.isGlue || names != nil {
			names = append(names, l.name(pid))
		}
		pid = l.parent
	}
	if names == nil {
		return []string{lineage{}.name(os.Getppid())}
	}
	return names
}

// Name returns the name by which Ancestors lists a process.
func Name(pid int) string {
	if l, known := lineageOf(pid); known {
		return l.name(pid)
	}
	return lineage{}.name(pid)
}

type lineage struct {
	parent int
	born   string
	// isGlue marks a process that a client puts between itself and each server.
	isGlue bool
}

func (l lineage) name(pid int) string { return fmt.Sprintf("%d-%s", pid, l.born) }
