package store

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/toolfault/toolfault/ledger"
)

// pollInterval is how often a Follower looks for a newer run.
const pollInterval = 300 * time.Millisecond

// A Follower visits each run in turn as it becomes the latest.
type Follower struct {
	ConfigDir string
	// RunDir, if set, is the only run to visit. It need not exist yet.
	RunDir string
	// Waiting is called if there is no run to begin with.
	Waiting func()
	// Visit reads a run until ctx ends, which it does when there is a newer run.
	// A run in which it found calls is not visited again.
	Visit func(ctx context.Context, path string) (calls int, err error)
}

// Follow visits runs until ctx ends or a visit fails.
func (f Follower) Follow(ctx context.Context) error {
	visited := map[string]bool{}
	path, err := f.find()
	if errors.Is(err, ErrNone) {
		f.Waiting()
		path, err = f.awaitNext(ctx, "", visited), nil
	}
	for err == nil && path != "" {
		visitCtx, cancel := context.WithCancel(ctx)
		next := make(chan string, 1)
		go func(current string) {
			defer cancel()
			next <- f.awaitNext(visitCtx, current, visited)
		}(path)
		var calls int
		calls, err = f.Visit(visitCtx, path)
		cancel()
		nextPath := <-next
		visited[path] = calls > 0
		path = nextPath
	}
	return err
}

func (f Follower) find() (string, error) {
	if f.RunDir == "" {
		return Resolve("", f.ConfigDir)
	}
	if _, err := ledger.Stat(f.RunDir); errors.Is(err, os.ErrNotExist) {
		return "", ErrNone
	}
	return f.RunDir, nil
}

// awaitNext returns the next run to visit, or "" if ctx ends first.
func (f Follower) awaitNext(ctx context.Context, current string, visited map[string]bool) string {
	for {
		select {
		case <-ctx.Done():
			return ""
		case <-time.After(pollInterval):
		}
		if path, err := f.find(); err == nil && path != current && !visited[path] {
			return path
		}
	}
}
