package proc

import (
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

func processInfoOf(pid int) (processInfo, bool) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return processInfo{}, false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var created, exited, kernel, user windows.Filetime
	var basic windows.PROCESS_BASIC_INFORMATION
	if windows.GetProcessTimes(handle, &created, &exited, &kernel, &user) != nil ||
		windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) != nil {
		return processInfo{}, false
	}
	info := processInfo{parent: int(basic.InheritedFromUniqueProcessId), startTime: strconv.FormatInt(created.Nanoseconds(), 10)}
	path := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(handle, 0, &path[0], &size) == nil {
		info.isWrapper = strings.HasSuffix(strings.ToLower(windows.UTF16ToString(path[:size])), `\cmd.exe`)
	}
	return info, true
}
