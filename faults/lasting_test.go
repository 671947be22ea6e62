package faults

import (
	"net/http"
	"testing"
	"time"
)

func TestATokenWithNoSuccessorWorksAgainInTime(t *testing.T) {
	now, options := time.Now(), instantly(1)
	options.Now = func() time.Time { return now }
	e := engine(t, options, always(fault(t, tokenExpiredKind, "max_ms", "1500")))
	for i, want := range []int{http.StatusUnauthorized, http.StatusUnauthorized, 0, 0} {
		if got := send(t.Context(), e, toolCall("a"), success()).Status; got != want {
			t.Errorf("after %d s the status is %d, want %d", i, got, want)
		}
		now = now.Add(time.Second)
	}
}

func TestAChangedToolsSchema(t *testing.T) {
	const inputs = `{"properties":{"date":{"type":"string"},"seat_id":{},"cabinClass":{}},"required":["seat_id","date"]}`
	for from, want := range map[string]string{
		"date":       `{"properties":{"flight_date":{"type":"string"},"seat_id":{},"cabinClass":{}},"required":["flight_date","seat_id"]}`,
		"seat_id":    `{"properties":{"date":{"type":"string"},"seatId":{},"cabinClass":{}},"required":["seatId","date"]}`,
		"cabinClass": `{"properties":{"date":{"type":"string"},"seat_id":{},"cabin_class":{}},"required":["cabin_class","seat_id","date"]}`,
		"":           `{"properties":{"date":{"type":"string"},"seat_id":{},"cabinClass":{},"reason":{"type":"string"}},"required":["reason","seat_id","date"]}`,
	} {
		if got := (toolChange{From: from, To: otherName("book_flight", from)}).applyTo([]byte(inputs)); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
