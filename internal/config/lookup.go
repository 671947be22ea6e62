package config

import "slices"

// HasServer reports whether the config has a server of this name.
func (c *Config) HasServer(name string) bool {
	return slices.ContainsFunc(c.Servers, func(s Server) bool { return s.Name == name })
}

// Task returns the task of this name, or the zero one.
func (c *Config) Task(name string) (_ Task, found bool) {
	if i := slices.IndexFunc(c.Tasks, func(t Task) bool { return t.Name == name }); i >= 0 {
		return c.Tasks[i], true
	}
	return Task{}, false
}
