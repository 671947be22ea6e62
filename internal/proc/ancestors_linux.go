package proc

import (
	"fmt"
	"os"
)

func processInfoOf(pid int) (processInfo, bool) {
	s, known := readStat(pid)
	// Start times count from the boot, so they repeat after one.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return processInfo{parent: s.parent, startTime: fmt.Sprintf("%d.%.8s", s.startTime, boot)}, known
}
