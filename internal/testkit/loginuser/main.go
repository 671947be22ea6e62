// Loginuser is the client for the conformance suite's authorization scenarios. It does what a user
// would: it logs in, follows the link, calls a tool through wrap, and logs in again if wrap says so.
//
//	loginuser TOOLFAULT URL
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

func main() {
	if scenario := os.Getenv("MCP_CONFORMANCE_SCENARIO"); strings.HasPrefix(scenario, "auth/") {
		if err := play(scenario, os.Args[1], os.Args[2]); err != nil {
			log.Fatal(err)
		}
	}
}

func play(scenario, toolfault, url string) (err error) {
	const maxLogins = 3
	// The scenarios run side by side, and one may get the port of another that has ended.
	home, err := os.MkdirTemp(os.Getenv("HOME"), "")
	if err != nil {
		return err
	}
	given := gjson.Parse(os.Getenv("MCP_CONFORMANCE_CONTEXT"))
	if err := errors.Join(os.Setenv("HOME", home), os.Setenv("SECRET", given.Get("client_secret").Str)); err != nil {
		return err
	}
	args := []string{"login", "--no-browser", "--url", url}
	switch scenario {
	case "auth/basic-cimd":
		args = append(args, "--client-id", "https://conformance-test.local/client-metadata.json")
	case "auth/pre-registration":
		args = append(args, "--client-id", given.Get("client_id").Str, "--client-secret-env", "SECRET")
	}
	for range maxLogins {
		if err := logIn(exec.Command(toolfault, args...)); err != nil {
			return err
		}
		var hints bytes.Buffer
		wrap := exec.Command(toolfault, "wrap", "--url", url)
		wrap.Stderr = &hints
		err = callATool(wrap)
		fmt.Fprint(os.Stderr, hints.String())
		if err == nil || !strings.Contains(hints.String(), "toolfault login") {
			break
		}
	}
	return err
}

func logIn(cmd *exec.Cmd) error {
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if !strings.HasPrefix(lines.Text(), "http://") {
			continue
		}
		response, err := http.Get(lines.Text())
		if err != nil {
			return errors.Join(err, cmd.Process.Kill())
		}
		_ = response.Body.Close()
	}
	return cmd.Wait()
}

func callATool(wrap *exec.Cmd) error {
	ctx := context.Background()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "loginuser", Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: wrap}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	if _, err := session.ListTools(ctx, nil); err != nil {
		return err
	}
	_, err = session.CallTool(ctx, &mcp.CallToolParams{Name: "test-tool"})
	return err
}
