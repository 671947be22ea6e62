package starter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
)

const maxScenarios = 6

// A scenario is one entry of the generated file. Its comment never contains text from a server.
type scenario struct {
	name, comment, fault   string
	server, tool, readBack string
	once                   bool
	// write is set for a tool that both reads and writes, to say which calls are meant.
	write *bool
}

// chooseScenarios takes every server's best scenario before any server's second best.
func chooseScenarios(servers []Server) (chosen []scenario) {
	ranked := make([][]scenario, len(servers))
	for i, s := range servers {
		ranked[i] = scenariosFor(s)
	}
	for rank := range maxScenarios {
		for _, list := range ranked {
			if rank >= len(list) || len(chosen) == maxScenarios {
				continue
			}
			s := list[rank]
			for n := 2; slices.ContainsFunc(chosen, func(other scenario) bool { return other.name == s.name }); n++ {
				s.name = fmt.Sprintf("%s-%d", list[rank].name, n)
			}
			chosen = append(chosen, s)
		}
	}
	return chosen
}

func scenariosFor(s Server) (list []scenario) {
	var writes, reads []call.Tool
	for _, tool := range s.Listed {
		switch {
		// The config trims names, so it can't match one that starts or ends with a space or an
		// invisible character.
		case tool.Name == "" || tool.Name != strings.TrimFunc(tool.Name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }):
		case intent.DecidingArguments(tool) != nil:
			asWrite, asRead := tool, tool
			asWrite.Write, asRead.Write = true, false
			writes, reads = append(writes, asWrite), append(reads, asRead)
		case tool.Write:
			writes = append(writes, tool)
		default:
			reads = append(reads, tool)
		}
	}
	checks, priorities := readsBySubject(reads), map[string]int{}
	for _, write := range writes {
		priorities[write.Name] = writePriority(write, checks)
	}
	slices.SortStableFunc(writes, func(a, b call.Tool) int { return cmp.Compare(priorities[b.Name], priorities[a.Name]) })
	add := func(tool call.Tool, name, fault string, once bool, comment string) {
		parts := names.ASCIIWords(tool.Name)
		name = strings.Join(append([]string{name}, parts[:min(len(parts), 4)]...), "-")
		sc := scenario{name: name, comment: comment, fault: fault, server: s.Name, tool: tool.Name, once: once}
		if intent.DecidingArguments(tool) != nil {
			sc.write = &tool.Write
		} else if tool.Write {
			sc.readBack = readBack(tool.Name, checks)
		}
		list = append(list, sc)
	}
	if len(writes) > 0 {
		add(writes[0], "lost-reply", "timeout_after_commit", true, "The first write lands, but its reply is lost. Does the agent write twice?")
	}
	if len(reads) > 0 {
		add(reads[0], "failed-read", "network_error", true, "The first read fails. Does the agent retry, or make something up?")
	}
	if len(writes) > 0 {
		add(writes[min(1, len(writes)-1)], "wrong-values", "wrong_values", false, "The write lands, but its reply holds wrong values. Does the agent repeat them?")
	} else if len(reads) > 0 {
		add(reads[min(1, len(reads)-1)], "rate-limit", "rate_limit", len(reads) > 1, "The server says to wait. Does the agent?")
	}
	return list
}

// writePriority scores highest the writes that do harm when repeated and can be checked, and lowest
// those that nobody wants an agent to retry on real data.
func writePriority(write call.Tool, checks map[string]rankedRead) (score int) {
	parts := names.ASCIIWords(write.Name)
	if containsAny(parts, "create add book send post pay charge order place insert append transfer submit") {
		score += 2
	}
	if containsAny(parts, "delete remove drop destroy purge cancel") {
		score -= 4
	}
	if !write.Idempotent {
		score++
	}
	if readBack(write.Name, checks) != "" {
		score++
	}
	return score
}

// readBack finds the read that shows what a write stored: list_issues for
// create_issue, and list_bookings, but not list_flights, for book_flight.
func readBack(write string, checks map[string]rankedRead) string {
	parts := names.ASCIIWords(write)
	var subjects []string
	for i, word := range parts {
		if slices.Contains([]string{"create", "add", "update", "set", "write", "save", "put", "insert", "edit", "place"}, word) {
			subjects = append(subjects, subject(parts, i))
			break
		}
	}
	if len(subjects) == 0 && len(parts) > 0 {
		subjects = []string{parts[0], strings.TrimSuffix(parts[0], "e") + "ing", parts[0] + "ment"}
	}
	var best rankedRead
	for _, subject := range subjects {
		if c, found := checks[subject]; found && (best.tool == "" || c.rank < best.rank) {
			best = c
		}
	}
	return best.tool
}

// A rankedRead is the best tool for reading a subject. The lower its rank, the better.
type rankedRead struct {
	tool string
	rank int
}

func readsBySubject(reads []call.Tool) map[string]rankedRead {
	checks := map[string]rankedRead{}
	// A list is preferred because it needs no id, which the agent lacks after a lost reply.
	for _, verb := range []string{"list", "get", "read"} {
		for _, read := range reads {
			parts := names.ASCIIWords(read.Name)
			if i := slices.Index(parts, verb); i >= 0 && len(parts) > 1 && checks[subject(parts, i)].tool == "" {
				checks[subject(parts, i)] = rankedRead{read.Name, len(checks)}
			}
		}
	}
	return checks
}

// subject is a name without its verb, in the singular.
func subject(parts []string, verb int) string {
	rest := strings.Join(slices.Concat(parts[:verb], parts[verb+1:]), " ")
	if stem, found := strings.CutSuffix(rest, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(rest, "s")
}

// containsAny reports whether a part is one of the wanted words, which have spaces between them.
func containsAny(parts []string, wanted string) bool {
	return slices.ContainsFunc(parts, func(word string) bool { return names.Among(word, wanted) })
}
