package proc

import (
	"fmt"
	"os"
)

func lineageOf(pid int) (lineage, bool) {
	s, known := readStat(pid)
	// Start times count from the boot, so they repeat after one.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return lineage{parent: s.parent, born: fmt.Sprintf("%d.%.8s", s.born, boot)}, known
}
