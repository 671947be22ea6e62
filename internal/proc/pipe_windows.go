package proc

import (
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// pipeLocalInformation is FILE_PIPE_LOCAL_INFORMATION.
type pipeLocalInformation struct {
	_     [8]uint32
	state uint32
	_     uint32
}

func hasNoReader(f *os.File) (gone bool) {
	const filePipeLocalInformation, disconnected, closing = 24, 1, 4
	control(f, func(fd uintptr) {
		var info pipeLocalInformation
		err := windows.NtQueryInformationFile(windows.Handle(fd), &windows.IO_STATUS_BLOCK{},
			(*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), filePipeLocalInformation)
		gone = err == nil && (info.state == disconnected || info.state == closing)
	})
	return gone
}

// unreadData may read to the end, since no writer outlives the job.
func unreadData(pipe *os.File) io.Reader { return pipe }
