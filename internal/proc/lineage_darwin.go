package proc

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func lineageOf(pid int) (lineage, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return lineage{}, false
	}
	start := info.Proc.P_starttime
	return lineage{parent: int(info.Eproc.Ppid), born: fmt.Sprintf("%d.%d", start.Sec, start.Usec)}, true
}
