package shim

import (
	"sync"
	"sync/atomic"
)

// maxIdleWorkers bounds the goroutines that are left waiting after a burst of messages.
const maxIdleWorkers = 32

// workers run tasks as a WaitGroup does, each at once on a goroutine of its own. They
// reuse idle goroutines, whose stacks have already grown to what the chain needs.
type workers struct {
	tasks   chan func()
	closing <-chan struct{}
	running sync.WaitGroup
	idle    atomic.Int32
}

// newWorkers returns workers that keep no goroutine once closing is closed.
func newWorkers(closing <-chan struct{}) *workers {
	return &workers{tasks: make(chan func()), closing: closing}
}

// Go starts a task.
func (w *workers) Go(task func()) {
	w.running.Add(1)
	select {
	case w.tasks <- task:
	default:
		go w.work(task)
	}
}

// Wait returns once every task has.
func (w *workers) Wait() { w.running.Wait() }

func (w *workers) work(task func()) {
	for task != nil {
		task()
		w.running.Done()
		task = w.awaitTask()
	}
}

// awaitTask returns nil if the goroutine is no longer needed.
func (w *workers) awaitTask() func() {
	defer w.idle.Add(-1)
	if w.idle.Add(1) > maxIdleWorkers {
		return nil
	}
	select {
	case task := <-w.tasks:
		return task
	case <-w.closing:
		return nil
	}
}
