package fileio

import (
	"errors"
	"io"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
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
