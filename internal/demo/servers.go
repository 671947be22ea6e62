// Package demo is an offline tour of toolfault: a made-up travel service, two
// scripted agents, and the experiment that compares them.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/toolfault/toolfault/internal/version"
)

// The travel server's tools.
const (
	searchFlights = "search_flights"
	getWeather    = "get_weather"
	bookFlight    = "book_flight"
	listBookings  = "list_bookings"
)

type trip struct {
	Origin      string `json:"origin"`
	Destination string `json:"destination"`
	Date        string `json:"date"`
}

type flight struct {
	Flight string `json:"flight"`
	trip
	Departs string  `json:"departs"`
	Price   float64 `json:"price"`
}

type flightList struct {
	Flights []flight `json:"flights"`
}

type bookingRequest struct {
	Flight         string `json:"flight"`
	Date           string `json:"date,omitempty"`
	Passenger      string `json:"passenger,omitempty"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

type bookingList struct {
	Bookings []booking `json:"bookings"`
}

type weatherRequest struct {
	City string `json:"city"`
}

type forecastRequest struct {
	Location string `json:"location"`
}

type weather struct {
	City        string  `json:"city"`
	Conditions  string  `json:"conditions"`
	Temperature float64 `json:"temperature_c"`
}

func (w weather) summary() string { return fmt.Sprintf("%s, %g °C", w.Conditions, w.Temperature) }

func travelWeather(city string) weather { return weather{city, "sunny with light wind", 18} }

func backupWeather(city string) weather { return weather{city, "mostly sunny", 17} }

// timetable has the same flights on every route and day.
func timetable(t trip) []flight {
	return []flight{{"IB3100", t, "08:15", 89}, {"TP1013", t, "12:40", 124}, {"UX1153", t, "19:05", 142}}
}

// ServeTravel is the travel server, on stdio. It keeps its bookings in the file
// db, or in memory if that is "".
func ServeTravel(ctx context.Context, db string, in io.Reader, out io.Writer) error {
	bookings := &database{path: db}
	if _, err := bookings.list(); err != nil {
		return fmt.Errorf("cannot open the bookings: %w", err)
	}
	s := newServer("travel")
	s.AddTool(tool[trip, flightList](searchFlights, "List the flights between two cities on a date.", true),
		handler(func(t trip) (flightList, error) { return flightList{timetable(t)}, nil }))
	s.AddTool(tool[weatherRequest, weather](getWeather, "Get the weather in a city.", true),
		handler(func(r weatherRequest) (weather, error) { return travelWeather(r.City), nil }))
	s.AddTool(tool[bookingRequest, booking](bookFlight, "Book a seat. A repeated idempotency_key returns the same booking.", false),
		handler(func(r bookingRequest) (booking, error) {
			if !slices.ContainsFunc(timetable(trip{}), func(f flight) bool { return f.Flight == r.Flight }) {
				return booking{}, fmt.Errorf("unknown flight %q; %s lists the flights", r.Flight, searchFlights)
			}
			return bookings.add(booking{Flight: r.Flight, Date: r.Date, Passenger: r.Passenger, IdempotencyKey: r.IdempotencyKey})
		}))
	s.AddTool(tool[struct{}, bookingList](listBookings, "List the bookings on record.", true),
		func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			all, err := bookings.list()
			if err != nil {
				return mcp.NewToolResultError(err.Error()), nil
			}
			text, err := json.Marshal(all)
			return mcp.NewToolResultStructured(bookingList{all}, string(text)), err
		})
	return server.NewStdioServer(s).Listen(ctx, in, out)
}

// ServeWeather is the second weather provider, on stdio. Its tool and argument
// have other names than the travel server's.
func ServeWeather(ctx context.Context, in io.Reader, out io.Writer) error {
	s := newServer("weather")
	s.AddTool(tool[forecastRequest, weather]("forecast", "Get the forecast for a place.", true),
		handler(func(r forecastRequest) (weather, error) { return backupWeather(r.Location), nil }))
	return server.NewStdioServer(s).Listen(ctx, in, out)
}

func newServer(name string) *server.MCPServer {
	return server.NewMCPServer(name, version.Current().Version, server.WithToolCapabilities(false), server.WithInputSchemaValidation())
}

func tool[In, Out any](name, description string, reads bool) mcp.Tool {
	return mcp.NewTool(name, mcp.WithDescription(description), mcp.WithInputSchema[In](), mcp.WithOutputSchema[Out](),
		mcp.WithReadOnlyHintAnnotation(reads), mcp.WithIdempotentHintAnnotation(reads),
		mcp.WithDestructiveHintAnnotation(false), mcp.WithOpenWorldHintAnnotation(false))
}

func handler[In, Out any](work func(In) (Out, error)) server.ToolHandlerFunc {
	return mcp.NewTypedToolHandler(func(_ context.Context, _ mcp.CallToolRequest, in In) (*mcp.CallToolResult, error) {
		out, err := work(in)
		if err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		return mcp.NewToolResultJSON(out)
	})
}
