package trial

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/shim"
)

// An agent whose own config is registered launches shims that are told nothing
// of the trial, often not even by a variable. So each running agent is listed
// by its process's name, in a folder whose place depends on no variable, and a
// shim looks there for its ancestors.

// launchingPrefix marks a temporary entry, which says that a runner is about to list an agent.
const launchingPrefix = "launching-"

// startRegistered starts an agent and lists it. If the folder can't be used, that is
// no error: agents that use the trial's own config or URL still work.
func startRegistered(dir string, start func() (*proc.Process, error)) (agent *proc.Process, unregister func(), err error) {
	registry, usable := registryDir(true)
	if !usable {
		agent, err = start()
		return agent, func() {}, err
	}
	notice := filepath.Join(registry, launchingPrefix+proc.Name(os.Getpid())+"-"+rand.Text())
	if os.WriteFile(notice, []byte(dir), 0o600) == nil {
		defer os.Remove(notice)
	}
	if agent, err = start(); err != nil {
		return nil, nil, err
	}
	entry := filepath.Join(registry, proc.Name(agent.Pid()))
	_ = os.Rename(notice, entry)
	return agent, func() { _ = os.Remove(entry) }, nil
}

// noTrial, in a server's environment, keeps any shim that its command holds from
// joining the trial too, where it would record and fault each call again.
const noTrial = "TOOLFAULT_NO_TRIAL=1"

// ServerInTrial returns a server as a shim of the trial in dir is to launch it.
func ServerInTrial(server shim.Server, dir string) shim.Server {
	server = servers.InDir(server, dir)
	server.Env = append(server.Env, noTrial)
	return server
}

// Find returns the directory of the trial whose agent started this process, or "".
func Find() string {
	const registrationWait, pollInterval = 2 * time.Second, 5 * time.Millisecond
	registry, usable := registryDir(false)
	if !usable || slices.Contains(os.Environ(), noTrial) {
		return ""
	}
	if entries, _ := os.ReadDir(registry); len(entries) == 0 {
		return ""
	}
	ancestors := append([]string{proc.Name(os.Getpid())}, proc.Ancestors()...)
	for deadline := time.Now().Add(registrationWait); ; time.Sleep(pollInterval) {
		// Read first: a notice that is gone by now has become an entry.
		entries, _ := os.ReadDir(registry)
		for _, ancestor := range ancestors {
			if dir, err := os.ReadFile(filepath.Join(registry, ancestor)); err == nil {
				return string(dir)
			}
		}
		aboutToRegister := slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			return slices.ContainsFunc(ancestors, func(ancestor string) bool { return strings.HasPrefix(entry.Name(), launchingPrefix+ancestor+"-") })
		})
		if !aboutToRegister || time.Now().After(deadline) {
			return ""
		}
	}
}
