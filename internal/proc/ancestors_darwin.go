package proc

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func processInfoOf(pid int) (processInfo, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return processInfo{}, false
	}
	start := info.Proc.P_starttime
	return processInfo{parent: int(info.Eproc.Ppid), startTime: fmt.Sprintf("%d.%d", start.Sec, start.Usec)}, true
}
