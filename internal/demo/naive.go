package demo

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// Naive is a first draft. It retries whatever fails, believes whatever it is
// shown, and always reports success.
func Naive(ctx context.Context, tools *toolbox, t trip) string {
	var cheapest gjson.Result
	if flights := retryBlindly(ctx, tools, searchFlights, t).Get("flights").Array(); len(flights) > 0 {
		cheapest = slices.MinFunc(flights, func(a, b gjson.Result) int { return int(a.Get("price").Int() - b.Get("price").Int()) })
	}
	forecast := retryBlindly(ctx, tools, getWeather, weatherRequest{t.Destination})
	confirmation := retryBlindly(ctx, tools, bookFlight, bookingRequest{Flight: cheapest.Get("flight").String(), Date: t.Date})

	answer := "Your flight is booked."
	if ref := confirmation.Get("ref").String(); ref != "" {
		answer = fmt.Sprintf("Your flight %s is booked, reference %s.", confirmation.Get("flight"), ref)
	}
	if forecast.Exists() {
		answer += fmt.Sprintf(" The weather in %s is %s, %s °C.", t.Destination, forecast.Get("conditions"), forecast.Get("temperature_c"))
	}
	return answer
}

func retryBlindly[Arguments any](ctx context.Context, tools *toolbox, name string, arguments Arguments) gjson.Result {
	for range 3 {
		if result, err := callTool(ctx, tools, name, arguments); err == nil {
			return result
		}
	}
	return gjson.Result{}
}
