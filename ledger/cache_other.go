//go:build !linux

package ledger

import "os"

func dropPageCache(*os.File) {}
