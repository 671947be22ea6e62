package finding

import "strings"

const guardAdvice = " With no change to the agent, try --guard "

// WithGuards adds to a fix the guards that could help, which are as in Finding.Guards.
func WithGuards(fix, guards string) string {
	if guards == "" {
		return fix
	}
	return fix + guardAdvice + strings.ReplaceAll(guards, ",", " or --guard ") + "."
}

// WithoutGuards returns the part of a fix that is a change to the agent.
func WithoutGuards(fix string) string {
	own, _, _ := strings.Cut(fix, guardAdvice)
	return own
}
