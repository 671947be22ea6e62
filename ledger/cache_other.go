//go:build !linux

package ledger

import "os"

func uncache(*os.File) {}
