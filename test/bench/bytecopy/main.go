// Command bytecopy is the floor for a stdio shim: it starts a command and copies
// bytes both ways, without looking at them.
package main

import (
	"io"
	"log"
	"os"
	"os/exec"
)

func main() {
	server := exec.Command(os.Args[1], os.Args[2:]...)
	// Given the files themselves, os/exec would hand them over and copy nothing.
	server.Stdin, server.Stdout = struct{ io.Reader }{os.Stdin}, struct{ io.Writer }{os.Stdout}
	server.Stderr = os.Stderr
	if err := server.Run(); err != nil {
		log.Fatal(err)
	}
}
