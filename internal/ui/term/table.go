package term

import (
	"bufio"
	"io"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

const (
	// gap is the number of spaces between columns.
	gap = 2
	// minUsefulWidth is the width below which a column is no use to a reader.
	minUsefulWidth = 12
)

// A Column is a heading and the limits of the cells under it.
type Column struct {
	Title string
	// Min is the least width. It keeps rows that are flushed one by one aligned.
	Min int
	// Max is the width at which cells are clipped; 0 means never. Only columns
	// that have one give way to a narrow terminal.
	Max int
}

// A Cell is text in a style.
type Cell struct {
	Text  string
	Style Style
}

// A Table collects rows and writes them aligned. Every cell is cleaned.
type Table struct {
	out     io.Writer
	screen  Screen
	columns []Column
	widths  []int
	rows    [][]Cell
}

// NewTable returns a table that writes to out. If no column has a title, it
// has no heading.
func NewTable(out io.Writer, columns ...Column) *Table {
	t := &Table{out: out, screen: Detect(out), columns: columns, widths: make([]int, len(columns))}
	heading, titled := make([]Cell, len(columns)), false
	for i, column := range columns {
		heading[i] = Cell{column.Title, Bold}
		titled = titled || column.Title != ""
		t.widths[i] = column.Min
	}
	if titled {
		t.AddCells(heading...)
	}
	return t
}

// Add adds a row of plain cells.
func (t *Table) Add(texts ...string) {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	t.AddCells(cells...)
}

// AddCells adds a row. Missing cells are empty, and spare ones are left out.
func (t *Table) AddCells(cells ...Cell) {
	row := make([]Cell, len(t.columns))
	copy(row, cells)
	for i := range row {
		row[i].Text = Clip(row[i].Text, t.columns[i].Max)
		t.widths[i] = max(t.widths[i], displaywidth.String(row[i].Text))
	}
	t.rows = append(t.rows, row)
}

// Flush writes the rows added since the last Flush. Later rows keep the widths
// reached so far, and widen them only if they must.
func (t *Table) Flush() error {
	t.fitScreen()
	out := bufio.NewWriter(t.out)
	for _, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			text := Clip(cell.Text, t.widths[i])
			line.WriteString(t.screen.Paint(cell.Style, text))
			line.WriteString(strings.Repeat(" ", t.widths[i]-displaywidth.String(text)+gap))
		}
		_, _ = out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // Flush reports the error
	}
	t.rows = t.rows[:0]
	return out.Flush()
}

// fitScreen narrows the widest clippable column until the table fits.
func (t *Table) fitScreen() {
	total := -gap
	for _, width := range t.widths {
		total += width + gap
	}
	for ; t.screen.Width > 0 && total > t.screen.Width; total-- {
		widest := -1
		for i, width := range t.widths {
			if t.columns[i].Max > 0 && width > minUsefulWidth && (widest < 0 || width > t.widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		t.widths[widest]--
	}
}
