package config

import "encoding/json"

// A Probe reads the real state of the system under test. It has either a Server and Tool, or a
// Command.
type Probe struct {
	Name, Server, Tool string
	Arguments          json.RawMessage
	Command            []string
	// Dir is where Command runs.
	Dir string
}
