// Package wait has the pause that a context can cut short, which package time lacks.
package wait

import (
	"context"
	"time"
)

// Sleep waits for d, or returns the error of ctx once that ends.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
