package filelock

import (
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
		lock, err := Open(path)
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
