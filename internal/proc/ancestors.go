package proc

import (
	"fmt"
	"os"
)

// Ancestors returns a name for each process above ours, the parent first. A name
// includes the start time, so a process that reuses a pid gets another name.
func Ancestors() []string {
	const maxDepth = 64 // ids can form a loop on Windows, once a parent's is reused
	var names []string
	for pid := os.Getppid(); pid > 0 && len(names) < maxDepth; {
		info, known := processInfoOf(pid)
		if !known {
			break
		}
		if !info.isWrapper || names != nil {
			names = append(names, info.name(pid))
		}
		pid = info.parent
	}
	if names == nil {
		return []string{processInfo{}.name(os.Getppid())}
	}
	return names
}

// Name returns the name by which Ancestors lists a process.
func Name(pid int) string {
	if info, known := processInfoOf(pid); known {
		return info.name(pid)
	}
	return processInfo{}.name(pid)
}

type processInfo struct {
	parent    int
	startTime string
	// isWrapper is set for a shell that a client starts between itself and each server.
	isWrapper bool
}

func (info processInfo) name(pid int) string { return fmt.Sprintf("%d-%s", pid, info.startTime) }
