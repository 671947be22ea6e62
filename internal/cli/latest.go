package cli

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// printIfLatest says which run was taken if the user named none, since it may be old or another project's.
func printIfLatest(cmd *cobra.Command, name, dir string) {
	if name != "" {
		return
	}
	text := filepath.Base(dir) + " in " + filepath.Dir(dir)
	if servers := store.FirstServers(dir); len(servers) > 0 {
		text += ", with calls to " + strings.Join(servers, ", ")
	}
	if active := store.LastActive(dir); !active.IsZero() {
		text += ", last active " + formatAge(time.Since(active)) + " ago"
	}
	cmd.PrintErrln("toolfault: no RUN is named, so taking the latest:", term.Clean(text))
}

func formatAge(age time.Duration) string {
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
