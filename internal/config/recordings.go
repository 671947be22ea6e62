package config

import (
	"os"
)

// Recordings names the runs that the config's servers replay, and that its model follows.
func (c *Config) Recordings() (recordings []string) {
	for _, written := range c.Servers {
		if server, err := c.Server(written.Name, os.LookupEnv); err == nil && server.Replay != "" {
			recordings = append(recordings, server.Replay)
		}
	}
	if c.LLM != nil {
		for _, s := range c.LLM.Scripts {
			if s.Recording != "" {
				recordings = append(recordings, s.Recording)
			}
		}
	}
	return recordings
}
