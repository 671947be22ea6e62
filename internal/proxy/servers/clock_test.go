package servers

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/internal/runstate"
)

func TestTheVirtualClockSkipsWaitsAndCarriesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, state := time.Now(), &runstate.Memory{}
		var first, second virtualClock
		if err := first.Share(state); err != nil {
			t.Fatal(err)
		}
		if err := first.Sleep(t.Context(), time.Hour); err != nil || time.Since(start) != 0 {
			t.Fatalf("Sleep took %v: %v", time.Since(start), err)
		}
		time.Sleep(time.Minute)
		if err := second.Share(state); err != nil {
			t.Fatal(err)
		}
		want := start.Add(time.Hour + time.Minute)
		if !first.Now().Equal(want) || !second.Now().Equal(want) {
			t.Errorf("the clocks say %v and %v, want %v", first.Now(), second.Now(), want)
		}
	})
}
