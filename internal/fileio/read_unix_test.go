//go:build unix

package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestReadEndsOnWhatIsNoSmallFile(t *testing.T) {
	dir := t.TempDir()
	huge, idle, fed := filepath.Join(dir, "huge"), filepath.Join(dir, "idle"), filepath.Join(dir, "fed")
	if err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 1<<30), syscall.Mkfifo(idle, 0o600), syscall.Mkfifo(fed, 0o600)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{huge: "larger than 1 MiB", "/dev/zero": "larger than 1 MiB", idle: "no program writes", dir: "is a directory"} {
		if _, err := read(path, 1, time.Millisecond); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	if _, err := Read(filepath.Join(dir, "absent"), 1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	go func() { _ = os.WriteFile(fed, []byte("seed: 7"), 0o600) }()
	if data, err := read(fed, 1, time.Minute); string(data) != "seed: 7" || err != nil {
		t.Errorf("got %q, %v", data, err)
	}
}
