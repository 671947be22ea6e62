package gateway

import (
	"fmt"
	"net"

	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// TokenVariable holds the token that a gateway demands.
const TokenVariable = "TOOLFAULT_TOKEN"

// CheckAddress refuses a --listen that is malformed, or open to other machines with no token.
// tokenSources says where the command takes one from.
func CheckAddress(address, token, tokenSources string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("--listen is %q; expected HOST:PORT, such as 127.0.0.1:5005", address)
	}
	if token == "" && !wire.IsLoopback(address) {
		return fmt.Errorf("%s is open to other machines, so it needs a token: set %s", address, tokenSources)
	}
	return nil
}
