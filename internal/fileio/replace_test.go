package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFile(t *testing.T, mode fs.FileMode) string {
	path := filepath.Join(t.TempDir(), "mcp.json")
	must(t, Create(path, []byte("one")))
	must(t, os.Chmod(path, mode))
	return path
}

func TestReplaceKeepsLinkAndMode(t *testing.T) {
	path, link := newFile(t, 0o640), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	before, err := os.Stat(path)
	must(t, err)
	backup, err := Replace(link, []byte("one"), []byte("two"))
	must(t, err)
	for name, want := range map[string]string{path: "two", backup: "one"} {
		must(t, checkContent(name, []byte(want)))
		if info, _ := os.Stat(name); info.Mode() != before.Mode() {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	_, err = os.Readlink(link)
	must(t, err)
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestBackupsAreReusedButNeverOverwritten(t *testing.T) {
	path := newFile(t, 0o600)
	var backups []string
	for _, step := range [][2]string{{"one", "two"}, {"two", "one"}, {"one", "three"}} {
		backup, err := Replace(path, []byte(step[0]), []byte(step[1]))
		must(t, err)
		backups = append(backups, backup)
	}
	must(t, checkContent(backups[0], []byte("one")))
	must(t, checkContent(backups[1], []byte("two")))
	if backups[2] != backups[0] {
		t.Errorf("backups: %v", backups)
	}
}

func TestRefusalsLeaveNoTrace(t *testing.T) {
	for want, write := range map[error]func(string) error{
		errChanged: func(path string) error {
			_, err := Replace(path, []byte("stale"), nil)
			return err
		},
		errReadOnly: func(path string) error {
			must(t, os.Chmod(path, 0o400))
			_, err := Replace(path, []byte("one"), nil)
			return err
		},
		fs.ErrExist: func(path string) error { return Create(path, nil) },
	} {
		path := newFile(t, 0o600)
		if err := write(path); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		must(t, checkContent(path, []byte("one")))
		if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
			t.Errorf("the folder holds %v", entries)
		}
	}
}
