package proc

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// descendants finds a child's descendants in /proc, even after they have left
// its process group.
//
// An orphan in a session of its own can be recognized only by what it inherits.
// So the child gets a mark: a huge random value of RLIMIT_LOCKS, which Linux
// passes to children but doesn't enforce. Unlike an environment variable, it
// survives a cleared environment and appears in no tool's result. It can be set
// only once the child runs, so a process forked before that is recognized by the
// pipes that it holds.
type descendants struct {
	mark      uint64 // 0 if it could not be set
	startTime uint64 // of the child; no descendant is older
	// seen maps the pid of each member found so far to its start time, which
	// tells it from a later process with the same pid.
	seen map[int]uint64
	// stdin and stdout are the child's pipes as /proc names them.
	stdin, stdout string

	child   int
	started time.Time
}

func trackDescendants(cmd *exec.Cmd) *descendants {
	child := cmd.Process.Pid
	d := &descendants{seen: map[int]uint64{}, child: child, started: time.Now()}
	limit := unix.Rlimit{Cur: 1<<62 | rand.Uint64()>>2, Max: unix.RLIM_INFINITY}
	if unix.Prlimit(child, unix.RLIMIT_LOCKS, &limit, nil) == nil {
		d.mark = limit.Cur
	}
	if pipe, ok := cmd.Stdin.(*os.File); ok {
		d.stdin = pipeName(pipe)
	}
	if pipe, ok := cmd.Stdout.(*os.File); ok {
		d.stdout = pipeName(pipe)
	}
	if s, ok := readStat(child); ok && s.parent == os.Getpid() {
		d.startTime, d.seen[child] = s.startTime, s.startTime
	}
	return d
}

// living lists the members that have not exited. The child's session id is the
// same as its group id. If /proc doesn't show our processes, known is false.
func (d *descendants) living(session int) (members []member, known bool) {
	if len(d.seen) == 0 {
		return nil, false
	}
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, false
	}
	var found []stat
	others := map[int][]stat{} // by parent
	lowest := d.lowestPid()
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid < lowest {
			continue
		}
		s, ok := readStat(pid)
		if !ok || s.exited || s.startTime < d.startTime {
			continue
		}
		startTime, seen := d.seen[pid]
		seenBefore := seen && startTime == s.startTime
		inSession := session != 0 && s.session == session
		if seenBefore || inSession || d.hasMark(pid) || d.holdsPipe(pid) {
			found = append(found, s)
		} else {
			others[s.parent] = append(others[s.parent], s)
		}
	}
	for i := 0; i < len(found); i++ {
		s := found[i]
		found = append(found, others[s.pid]...)
		d.seen[s.pid] = s.startTime
		members = append(members, s.member)
	}
	return members, true
}

// lowestPid returns the lowest pid that a descendant can have, or 0 if it is
// unknown. Reading every older process would take longer than a short-lived
// child runs. Pids grow until they wrap around, and within minPidCycle they
// can't both wrap and pass the child's again.
func (d *descendants) lowestPid() int {
	const minPidCycle = 2 * time.Second
	load, _ := os.ReadFile("/proc/loadavg")
	latest, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	if latest < d.child || time.Since(d.started) > minPidCycle {
		return 0
	}
	return d.child
}

func (d *descendants) hasMark(pid int) bool {
	var limit unix.Rlimit
	return d.mark != 0 && unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == d.mark
}

func (d *descendants) holdsPipe(pid int) bool {
	holds := func(fd int, pipe string) bool {
		return pipe != "" && openFile(strconv.Itoa(pid), fd) == pipe
	}
	return holds(0, d.stdin) || holds(1, d.stdout)
}

func pipeName(pipe *os.File) (name string) {
	control(pipe, func(fd uintptr) { name = openFile("self", int(fd)) })
	if !strings.HasPrefix(name, "pipe:") {
		return "" // unrelated processes may share a file or a terminal
	}
	return name
}

func openFile(process string, fd int) string {
	name, _ := os.Readlink("/proc/" + process + "/fd/" + strconv.Itoa(fd))
	return name
}

type stat struct {
	member
	parent, session int
	startTime       uint64 // clock ticks since boot
	exited          bool
}

func readStat(pid int) (stat, bool) {
	// Positions in proc_pid_stat(5), counted from the end of the command's name.
	const state, parent, group, session, threads, started = 0, 1, 2, 3, 17, 19

	text, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	if err != nil || len(fields) <= started {
		return stat{}, false
	}
	number := func(i int) uint64 {
		n, _ := strconv.ParseUint(string(fields[i]), 10, 64)
		return n
	}
	return stat{
		member:    member{pid, int(number(group))},
		parent:    int(number(parent)),
		session:   int(number(session)),
		startTime: number(started),
		// A main thread is a zombie while the other threads still run.
		exited: bytes.ContainsAny(fields[state], "ZX") && number(threads) <= 1,
	}, true
}

// startWithDeathSignal starts a child that the kernel kills when we die. The kernel
// watches the thread that started it, so that thread is kept until released closes.
func startWithDeathSignal(cmd *exec.Cmd, released <-chan struct{}) error {
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		started <- cmd.Start()
		<-released
	}()
	return <-started
}
