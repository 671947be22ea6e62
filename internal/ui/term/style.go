package term

import (
	"io"
	"os"
	"runtime"

	"golang.org/x/term"
)

// A Style is how text looks where colour is on. The zero Style is plain.
type Style string

// The styles. Their values are ANSI parameters.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// A Screen is what is known of the place that output goes to.
type Screen struct {
	// Width is the number of columns, or 0 for a file or a pipe.
	Width  int
	Colour bool
}

// Detect describes w. Colour is on only for a terminal, and never with NO_COLOR.
func Detect(w io.Writer) Screen {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return Screen{}
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 when unknown
	// The classic Windows console prints escape sequences as they are.
	capable := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
	return Screen{Width: width, Colour: capable && os.Getenv("NO_COLOR") == ""}
}

// Paint returns text cleaned, and in the given style if colour is on.
func (s Screen) Paint(style Style, text string) string {
	text = Clean(text)
	if !s.Colour || style == "" || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
