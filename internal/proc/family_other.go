//go:build unix && !linux

package proc

import "os/exec"

// A family can't be traced here, so a tree is only its process group.
type family struct{ mark uint64 }

func newFamily(*exec.Cmd) *family { return &family{} }

func (*family) living(int) (members []member, known bool) { return nil, false }

func startMortal(cmd *exec.Cmd, _ <-chan struct{}) error { return cmd.Start() }
