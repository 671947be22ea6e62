package fileio

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestHoldersNeverOverlap(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 3 {
		lock, err := OpenLock(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = lock.Close() })
		for range 50 {
			group.Go(func() {
				err := lock.Do(func() error {
					defer holders.Add(-1)
					if holders.Add(1) > 1 {
						t.Error("two holders at once")
					}
					runtime.Gosched()
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
	group.Wait()
}

func TestAClaimFailsUntilTheLastHolderIsGone(t *testing.T) {
	dir := t.TempDir()
	var holders []io.Closer
	for range 2 {
		holder, err := HoldDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		holders = append(holders, holder)
	}
	claims := 0
	count := func() error { claims++; return nil }
	for _, holder := range holders {
		if err := ClaimDir(dir, count); !errors.Is(err, ErrHeld) {
			t.Errorf("a claim on a held directory gave %v", err)
		}
		_ = holder.Close()
	}
	if err := ClaimDir(dir, count); err != nil || claims != 1 {
		t.Errorf("%d claims went through, and the last gave %v", claims, err)
	}
}

func withLockFile(path string, work func() error) error {
	lock, err := LockFile(path)
	if err != nil {
		return err
	}
	return errors.Join(work(), lock.Close())
}

func TestBothKindsOfLockExcludeEachOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	lock, err := OpenLock(path)
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	var holders atomic.Int32
	work := func() error {
		defer holders.Add(-1)
		if holders.Add(1) > 1 {
			return errors.New("two holders at once")
		}
		time.Sleep(time.Millisecond)
		return nil
	}
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if err := errors.Join(withLockFile(path, work), lock.Do(work)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestAMissingDirectoryIsNeitherHeldNorClaimed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	if _, err := HoldDir(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("HoldDir gave %v", err)
	}
	if err := ClaimDir(dir, func() error { return nil }); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("ClaimDir gave %v", err)
	}
}

func BenchmarkLock(b *testing.B) {
	path := filepath.Join(b.TempDir(), "lock")
	lock, err := OpenLock(path)
	if err != nil {
		b.Fatal(err)
	}
	defer lock.Close()
	run := func(name string, do func(work func() error) error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := do(func() error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("kept open", lock.Do)
	run("reopened", func(work func() error) error { return withLockFile(path, work) })
}
