package proc

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a job object. Windows kills its processes when the last handle to
// it closes, so they also die with us.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd) (*tree, error) {
	// Suspended, so that it can start nothing before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
	if err := runBatchThroughShell(cmd); err != nil {
		return nil, err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	t := &tree{job}
	if err := cmd.Start(); err != nil {
		t.release()
		return nil, err
	}
	if err := t.adopt(uint32(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		t.release()
		return nil, fmt.Errorf("put it in a job object: %w", err)
	}
	return t, nil
}

func runBatchThroughShell(cmd *exec.Cmd) error {
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); ext != ".cmd" && ext != ".bat" {
		return nil
	}
	line, err := batchLine(cmd.Path, cmd.Args[1:])
	if err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return fmt.Errorf("find cmd.exe: %w", err)
	}
	cmd.Path, cmd.SysProcAttr.CmdLine = filepath.Join(system, "cmd.exe"), line
	return nil
}

func (t *tree) adopt(pid uint32) error {
	limits := &windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{}
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if err := withAddress(limits, func(address uintptr, size uint32) error {
		_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation, address, size)
		return err
	}); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	if err := cmp.Or(windows.AssignProcessToJobObject(t.job, process), windows.CloseHandle(process)); err != nil {
		return err
	}
	return resume(pid)
}

// withAddress holds v in place for a call that takes its address as a number.
func withAddress[T any](v *T, use func(address uintptr, size uint32) error) error {
	var pin runtime.Pinner
	pin.Pin(v)
	defer pin.Unpin()
	return use(uintptr(unsafe.Pointer(v)), uint32(unsafe.Sizeof(*v)))
}

// resume looks for the main thread, whose handle os/exec doesn't keep.
func resume(pid uint32) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		suspensions, err := windows.ResumeThread(thread)
		_ = windows.CloseHandle(thread)
		if err != nil || suspensions > 0 {
			return err
		}
	}
	return err
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	_               [4]int64
	_               [2]uint32
	activeProcesses uint32
	_               uint32
}

func (t *tree) alive() bool {
	info := &accounting{}
	err := withAddress(info, func(address uintptr, size uint32) error {
		return windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation, address, size, nil)
	})
	return err != nil || info.activeProcesses > 0
}

// holdsPipes can't ask the pipes, since a query waits behind a pending read.
func (t *tree) holdsPipes(_, _ *os.File) bool { return t.alive() }

// terminate kills, as Windows has no TERM.
func (t *tree) terminate() bool { return t.kill() }

func (t *tree) kill() bool {
	_ = windows.TerminateJobObject(t.job, 1)
	return t.alive()
}

func (t *tree) release() { _ = windows.CloseHandle(t.job) }
