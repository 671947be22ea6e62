//go:build unix && !linux

package proc

import "os/exec"

// descendants can't be traced on this system, so a tree is only its process group.
type descendants struct{ mark uint64 }

func trackDescendants(*exec.Cmd) *descendants { return &descendants{} }

func (*descendants) living(int) (members []member, known bool) { return nil, false }

func startWithDeathSignal(cmd *exec.Cmd, _ <-chan struct{}) error { return cmd.Start() }
