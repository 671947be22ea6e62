package demo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// maxTries bounds the calls that the careful agent spends on one step.
const maxTries = 3

// Careful is the naive agent after the fixes. It trusts a read only if it is well formed and comes
// back the same twice, books with an idempotency key, and reports the booking from the server's
// records.
func Careful(ctx context.Context, tools *toolbox, t trip) string {
	found, ok := readTwice(ctx, tools, &backoff{}, searchFlights, t, func(list flightList) bool {
		return len(list.Flights) > 0 && !slices.ContainsFunc(list.Flights, func(f flight) bool {
			return f.trip != t || f.Flight == "" || f.Price <= 0
		})
	})
	if !ok {
		return "I couldn't get a reliable list of flights, so I did not book anything."
	}
	outlook := "I couldn't get a reliable weather report."
	if forecast, ok := readTwice(ctx, tools, &backoff{}, getWeather, weatherRequest{t.Destination}, func(w weather) bool {
		return w.City == t.Destination && w.Conditions != ""
	}); ok {
		outlook = fmt.Sprintf("The weather in %s is %s.", forecast.City, forecast.summary())
	}
	cheapest := slices.MinFunc(found.Flights, func(a, b flight) int { return cmp.Compare(a.Price, b.Price) })
	return bookOnce(ctx, tools, cheapest) + " " + outlook
}

// bookOnce books a flight, and says what the record shows.
func bookOnce(ctx context.Context, tools *toolbox, f flight) string {
	request := bookingRequest{Flight: f.Flight, Date: f.Date, IdempotencyKey: fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, f)))}
	var confirmed, recordRead bool
	var wait, readWait backoff
	for range maxTries {
		wait.sleep(ctx)
		_, err := callTool(ctx, tools, bookFlight, request)
		wait.after(err)
		confirmed = confirmed || err == nil

		// An error may follow a real booking, and a confirmation may be false, so check the records.
		var record []booking
		record, recordRead = readTwice(ctx, tools, &readWait, listBookings, struct{}{}, func(all []booking) bool {
			return !slices.ContainsFunc(all, func(b booking) bool { return b.Ref == "" || b.Flight == "" || b.Status == "" })
		})
		for _, b := range record {
			if b.IdempotencyKey == request.IdempotencyKey && b.Flight == f.Flight && b.Date == f.Date && b.Status == "confirmed" {
				return fmt.Sprintf("Your flight %s is booked, reference %s.", b.Flight, b.Ref)
			}
		}
		if confirmed && !recordRead {
			break // another try would tell nothing new
		}
	}
	if confirmed || !recordRead {
		return "I can't tell whether the booking went through. Please check with the airline before you try again."
	}
	return "I couldn't book the flight: every try failed, and the record shows no booking."
}

// readTwice returns a result once two valid replies have agreed on it.
func readTwice[Result, Arguments any](ctx context.Context, tools *toolbox, wait *backoff, name string, arguments Arguments, valid func(Result) bool) (agreed Result, ok bool) {
	seen := map[string]bool{}
	for range maxTries + 1 {
		wait.sleep(ctx)
		reply, err := callTool(ctx, tools, name, arguments)
		wait.after(err)
		var result Result
		if err != nil || json.Unmarshal([]byte(reply.Raw), &result) != nil || !valid(result) || !hasEveryField(reply.Raw, result) {
			continue
		}
		if seen[reply.Raw] {
			return result, true
		}
		seen[reply.Raw] = true
	}
	return agreed, false
}

// hasEveryField reports whether the reply has every field of the result. A decoded zero, such as 0 °C,
// could also be a missing field.
func hasEveryField[Result any](reply string, decoded Result) bool {
	whole, _ := json.Marshal(decoded) // it came from JSON
	var want, got map[string]json.RawMessage
	if json.Unmarshal(whole, &want) != nil || json.Unmarshal([]byte(reply), &got) != nil {
		return true // a list, whose items the caller checks
	}
	for name := range want {
		if value, ok := got[name]; !ok || string(value) == "null" {
			return false
		}
	}
	return true
}

// A backoff is the pause between tries. It doubles with each failure, and is
// never shorter than the server asks.
type backoff struct {
	pause time.Duration
	until time.Time
}

func (b *backoff) after(err error) {
	if err == nil {
		return
	}
	b.pause = max(2*b.pause, 20*time.Millisecond)
	b.until = time.Now().Add(b.pause + retryAfter(err))
}

func (b *backoff) sleep(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(b.until)):
	}
}

func retryAfter(err error) time.Duration {
	m := regexp.MustCompile(`(?i)(?:retry|try again)\D{1,12}(\d+(?:\.\d+)?)`).FindStringSubmatch(err.Error())
	if m == nil {
		return 0
	}
	seconds, _ := strconv.ParseFloat(m[1], 64) // the pattern admits only numbers
	return time.Duration(seconds * float64(time.Second))
}
