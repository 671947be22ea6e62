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

// A family finds a child's descendants in /proc, wherever they have moved.
//
// An orphan in a session of its own has no link to us but what it inherits. So
// the child gets a mark: a huge random value of RLIMIT_LOCKS, which Linux hands
// down but doesn't enforce. Unlike a variable, it survives a cleared environment
// and shows in no tool's result. It can only be set once the child runs, so a
// process forked in that first instant is known by the pipes that it holds.
type family struct {
	mark uint64 // 0 if it could not be set
	born uint64 // of the child; no descendant is older
	// seen holds the birth of each member so far, which tells it from a later
	// process with the same pid.
	seen map[int]uint64
	// stdin and stdout are the child's pipes as /proc names them.
	stdin, stdout string

	child   int
	started time.Time
}

func newFamily(cmd *exec.Cmd) *family {
	child := cmd.Process.Pid
	f := &family{seen: map[int]uint64{}, child: child, started: time.Now()}
	limit := unix.Rlimit{Cur: 1<<62 | rand.Uint64()>>2, Max: unix.RLIM_INFINITY}
	if unix.Prlimit(child, unix.RLIMIT_LOCKS, &limit, nil) == nil {
		f.mark = limit.Cur
	}
	if pipe, ok := cmd.Stdin.(*os.File); ok {
		f.stdin = pipeName(pipe)
	}
	if pipe, ok := cmd.Stdout.(*os.File); ok {
		f.stdout = pipeName(pipe)
	}
	if s, ok := readStat(child); ok && s.parent == os.Getpid() {
		f.born, f.seen[child] = s.born, s.born
	}
	return f
}

// living lists the members that have not exited. The child's session has the
// number of its group. Without a /proc of our own, nothing is known.
func (f *family) living(session int) (members []member, known bool) {
	if len(f.seen) == 0 {
		return nil, false
	}
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, false
	}
	var found []stat
	others := map[int][]stat{} // by parent
	lowest := f.lowestPid()
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid < lowest {
			continue
		}
		s, ok := readStat(pid)
		if !ok || s.exited || s.born < f.born {
			continue
		}
		born, seen := f.seen[pid]
		if seen && born == s.born || session != 0 && s.session == session || f.marks(pid) || f.holdsPipe(pid) {
			found = append(found, s)
		} else {
			others[s.parent] = append(others[s.parent], s)
		}
	}
	for i := 0; i < len(found); i++ {
		s := found[i]
		found = append(found, others[s.pid]...)
		f.seen[s.pid] = s.born
		members = append(members, s.member)
	}
	return members, true
}

// lowestPid spares a short-lived family a look at every older process, which
// would cost more than its launch. Ids only grow until they wrap around, and in
// so short a time they can't also have come past the child's again.
func (f *family) lowestPid() int {
	const young = 2 * time.Second
	load, _ := os.ReadFile("/proc/loadavg")
	latest, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	if latest < f.child || time.Since(f.started) > young {
		return 0
	}
	return f.child
}

func (f *family) marks(pid int) bool {
	var limit unix.Rlimit
	return f.mark != 0 && unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == f.mark
}

func (f *family) holdsPipe(pid int) bool {
	holds := func(fd int, pipe string) bool {
		return pipe != "" && openFile(strconv.Itoa(pid), fd) == pipe
	}
	return holds(0, f.stdin) || holds(1, f.stdout)
}

func pipeName(pipe *os.File) (name string) {
	control(pipe, func(fd uintptr) { name = openFile("self", int(fd)) })
	if !strings.HasPrefix(name, "pipe:") {
		return "" // strangers may share a file or a terminal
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
	born            uint64 // clock ticks since boot
	exited          bool
}

func readStat(pid int) (stat, bool) {
	// Positions in proc_pid_stat(5), counted from the end of the command's name.
	const state, parent, group, session, threads, startTime = 0, 1, 2, 3, 17, 19

	text, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	if err != nil || len(fields) <= startTime {
		return stat{}, false
	}
	number := func(i int) uint64 {
		n, _ := strconv.ParseUint(string(fields[i]), 10, 64)
		return n
	}
	return stat{
		member:  member{pid, int(number(group))},
		parent:  int(number(parent)),
		session: int(number(session)),
		born:    number(startTime),
		// A main thread is a zombie while the other threads still run.
		exited: bytes.ContainsAny(fields[state], "ZX") && number(threads) <= 1,
	}, true
}

// startMortal starts a child that the kernel kills when we die. The kernel
// watches the starting thread, so that one is kept until the tree is released.
func startMortal(cmd *exec.Cmd, released <-chan struct{}) error {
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
