package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// sayIfLatest tells which run stood in for an empty name, since it may be old, or another project's.
func sayIfLatest(cmd *cobra.Command, name, dir string) {
	if name != "" {
		return
	}
	text := filepath.Base(dir) + " in " + filepath.Dir(dir)
	if servers := firstServers(dir); len(servers) > 0 {
		text += ", with calls to " + strings.Join(servers, ", ")
	}
	if active := store.LastActive(dir); !active.IsZero() {
		text += ", last active " + roughly(time.Since(active)) + " ago"
	}
	cmd.PrintErrln("toolfault: no RUN is named, so taking the latest:", term.Clean(text))
}

// firstServers names the servers of a plain run's first calls, which is enough to know it by.
func firstServers(dir string) (servers []string) {
	const enough = 100
	calls := 0
	for record, err := range ledger.Read(dir, nil) {
		if calls++; err != nil || calls > enough {
			break
		}
		if record.Server != "" && !slices.Contains(servers, record.Server) {
			servers = append(servers, record.Server)
		}
	}
	return servers
}

func roughly(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age >= 2*day:
		return term.Count(int(age/day), "day")
	case age >= time.Hour:
		return term.Count(int(age/time.Hour), "hour")
	case age >= time.Minute:
		return term.Count(int(age/time.Minute), "minute")
	}
	return term.Count(int(max(age, 0)/time.Second), "second")
}
