// Command toolfault breaks an agent's tool calls on purpose and keeps a ledger
// of what really happened.
package main

import (
	"os"

	"github.com/toolfault/toolfault/internal/cli"
)

func main() { os.Exit(cli.Main()) }
