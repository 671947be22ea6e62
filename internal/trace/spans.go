package trace

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/timestamp"
)

// A span is one operation in an OpenTelemetry trace.
type span struct {
	traceID, id, parentID, name string
	parent                      *span
	isServer                    bool
	start, end                  time.Time
	// failed and message are its status.
	failed     bool
	message    string
	attributes attributes
	events     []event
}

type event struct {
	name       string
	attributes attributes
}

// attributes hold plain JSON.
type attributes map[string]gjson.Result

// get looks in the span's events too, where some libraries put what may be private.
func (s *span) get(keys ...string) gjson.Result {
	for _, key := range keys {
		value := s.attributes[key]
		for _, e := range s.events {
			if !value.Exists() {
				value = e.attributes[key]
			}
		}
		if value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

func resourceSpansIn(value gjson.Result) gjson.Result {
	return firstOf(value, "resourceSpans", "resource_spans", "batches", "result.resourceSpans", "trace.resourceSpans")
}

// isConsoleSpan knows a span as the Python SDK's console exporter prints it.
func isConsoleSpan(value gjson.Result) bool {
	return value.Get("context.span_id").Exists() && value.Get("attributes").IsObject()
}

func holdsSpans(value gjson.Result) bool {
	return resourceSpansIn(value).IsArray() || isConsoleSpan(value)
}

// decodeSpans returns the spans by their start, each once, and linked to its parent.
func decodeSpans(values []gjson.Result) (spans []*span) {
	byID := map[[2]string]*span{}
	add := func(raw gjson.Result) {
		s := decodeSpan(raw)
		key := [2]string{s.traceID, s.id}
		if twin := byID[key]; twin == nil || twin.name != s.name || !twin.start.Equal(s.start) { // an exporter may send a batch again
			byID[key], spans = s, append(spans, s)
		}
	}
	for _, value := range values {
		if isConsoleSpan(value) {
			add(value)
		}
		for _, resource := range resourceSpansIn(value).Array() {
			for _, scope := range firstOf(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans").Array() {
				for _, raw := range scope.Get("spans").Array() {
					add(raw)
				}
			}
		}
	}
	for _, value := range values {
		for _, record := range value.Get("resourceLogs.#.scopeLogs.#.logRecords|@flatten:{\"deep\":true}").Array() {
			if s := byID[[2]string{strings.ToLower(record.Get("traceId").Str), strings.ToLower(record.Get("spanId").Str)}]; s != nil {
				s.events = append(s.events, decodeLog(record))
			}
		}
	}
	slices.SortStableFunc(spans, func(a, b *span) int { return a.start.Compare(b.start) })
	for _, s := range spans {
		if parent := byID[[2]string{s.traceID, s.parentID}]; s.parentID != "" && parent != nil && parent.above(func(a *span) bool { return a == s }) == nil && parent != s {
			s.parent = parent
		}
	}
	return spans
}

// above returns the nearest ancestor that fits, or nil.
func (s *span) above(fits func(*span) bool) *span {
	for s = s.parent; s != nil && !fits(s); {
		s = s.parent
	}
	return s
}

func decodeSpan(raw gjson.Result) *span {
	fields := raw.Map()
	field := func(keys ...string) gjson.Result {
		for _, key := range keys {
			if value, found := fields[key]; found {
				return value
			}
		}
		return gjson.Result{}
	}
	id := func(keys ...string) string {
		text := cmp.Or(field(keys...).Str, fields["context"].Get(keys[1]).Str)
		return strings.TrimPrefix(strings.ToLower(text), "0x")
	}
	// An enumeration is a number, though some exporters write its name.
	const serverKind, errorCode = "2", "2"
	kind, code := fields["kind"].String(), firstOf(fields["status"], "code", "status_code").String()
	s := &span{
		traceID: id("traceId", "trace_id"), id: id("spanId", "span_id"), parentID: id("parentSpanId", "parent_span_id", "parent_id"),
		name: fields["name"].Str, isServer: kind == serverKind || strings.HasSuffix(kind, "SERVER"),
		failed: code == errorCode || strings.HasSuffix(code, "ERROR"), message: firstOf(fields["status"], "message", "description").Str,
		start: spanTime(field("startTimeUnixNano", "start_time_unix_nano", "start_time")), end: spanTime(field("endTimeUnixNano", "end_time_unix_nano", "end_time")),
		attributes: decodeAttributes(fields["attributes"]),
	}
	for _, e := range fields["events"].Array() {
		s.events = append(s.events, event{e.Get("name").Str, decodeAttributes(e.Get("attributes"))})
	}
	return s
}

// spanTime also takes the small counts of a test's clock, whose unit is known here.
func spanTime(value gjson.Result) time.Time {
	if nanoseconds, err := strconv.ParseInt(value.String(), 10, 64); err == nil && nanoseconds > 0 {
		return time.Unix(0, nanoseconds)
	}
	at, _ := timestamp.Parse(value)
	return at
}

// decodeLog reads an event that was sent as a log record, with its fields in the body.
func decodeLog(record gjson.Result) event {
	fields := decodeAttributes(record.Get("attributes"))
	maps.Copy(fields, plainValue(record.Get("body"), 0).Map())
	return event{cmp.Or(record.Get("eventName").Str, fields["event.name"].Str), fields}
}

func decodeAttributes(list gjson.Result) attributes {
	if list.IsObject() {
		return list.Map()
	}
	decoded := attributes{}
	for _, pair := range list.Array() {
		decoded[pair.Get("key").Str] = plainValue(pair.Get("value"), 0)
	}
	return decoded
}

// plainValue converts an AnyValue, which is an object whose one key names the type.
func plainValue(typed gjson.Result, depth int) gjson.Result {
	const maxDepth = 64 // each level is copied
	plain := gjson.Parse("null")
	typed.ForEach(func(key, value gjson.Result) bool {
		switch kind := strings.TrimSuffix(strings.TrimSuffix(key.Str, "Value"), "_value"); {
		case (kind == "int" || kind == "double") && json.Valid([]byte(value.Str)):
			plain = gjson.Parse(value.Str) // a 64-bit number is written as a string
		case kind == "array" && depth < maxDepth:
			var items []gjson.Result
			for _, item := range value.Get("values").Array() {
				items = append(items, plainValue(item, depth+1))
			}
			plain = listOf(items)
		case kind == "kvlist" && depth < maxDepth:
			var members []rawjson.Member
			for _, pair := range value.Get("values").Array() {
				members = append(members, rawjson.Member{Key: pair.Get("key").Str, Value: []byte(plainValue(pair.Get("value"), depth+1).Raw)})
			}
			plain = gjson.ParseBytes(rawjson.Object(members))
		default:
			plain = value
		}
		return false
	})
	return plain
}

func listOf(items []gjson.Result) gjson.Result {
	raw := make([]string, len(items))
	for i, item := range items {
		raw[i] = item.Raw
	}
	return gjson.Parse("[" + strings.Join(raw, ",") + "]")
}
