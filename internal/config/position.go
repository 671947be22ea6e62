package config

import "slices"

// File is the config's path as it was given.
func (c *Config) File() string { return c.file }

// ServerProblem returns a problem on the line of a server's entry, or of one of its keys.
func (c *Config) ServerProblem(name, message string, keys ...string) Problem {
	return Problem{File: c.file, Line: c.root.at("servers", name).at(keys...).line, Message: message}
}

// LLMProblem returns a problem on the line of the llm block's credentials.
func (c *Config) LLMProblem(message string) Problem {
	return Problem{File: c.file, Line: max(1, c.serverLines[llmEntry][authBlock]), Message: message}
}

// at follows keys down from n, and gives the value the line of its key. Where a
// key is missing the result is empty, on the line of the last one found.
func (n node) at(keys ...string) node {
	for _, key := range keys {
		i := slices.IndexFunc(n.entries, func(e entry) bool { return trim(e.key.value) == key })
		if i < 0 {
			i = slices.IndexFunc(n.entries, func(e entry) bool { return normalizeName(e.key.value) == normalizeName(key) })
		}
		if i < 0 {
			return node{line: n.line}
		}
		e := n.entries[i]
		n = e.value
		n.line = e.key.line
	}
	return n
}
