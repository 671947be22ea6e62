package config

import (
	"os"
)

// Recordings names the runs that the config's servers replay.
func (c *Config) Recordings() (recordings []string) {
	for _, written := range c.Servers {
		if server, err := c.Server(written.Name, os.LookupEnv); err == nil && server.Replay != "" {
			recordings = append(recordings, server.Replay)
		}
	}
	return recordings
}
