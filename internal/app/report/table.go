package report

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// table is aligned columns of equal length.
type table struct {
	columns []column
	// below holds further lines for each row, if it is set.
	below [][]string
}

type column struct {
	header string
	cells  []string
	// spare is above zero for a column that a narrow terminal can do without. The highest goes first.
	spare int
	// keepsEnd is set for paths, which are cut at their start.
	keepsEnd bool
	width    int
}

const (
	columnGap = 2
	// sparest marks a column that a wide table does without even where the width is not known.
	sparest = 3
	// shortCell is the width to which a column is cut before another is left out, and shortestCell that after.
	shortCell    = 36
	shortestCell = 8
)

// table adds a table. Unlike text/tabwriter, it measures wide characters as a terminal does.
func (p *page) table(indent string, t table) {
	columns := slices.Clone(t.columns)
	for i := range columns {
		c := &columns[i]
		c.cells = each(append([]string{c.header}, c.cells...), func(cell string) string { return cmp.Or(Plain(cell), "-") })
		c.width = slices.Max(each(c.cells, displayWidth))
	}
	if p.Width > 0 {
		columns = fit(columns, p.Width-len(indent))
	} else if !narrow(columns, longLine, math.MaxInt) {
		columns = slices.DeleteFunc(columns, func(c column) bool { return c.spare == sparest })
	}
	for n := range columns[0].cells {
		line := strings.TrimRight(strings.Join(each(columns, func(c column) string { return c.cell(n) }), strings.Repeat(" ", columnGap)), " ")
		if n == 0 {
			p.line(indent, p.paint(bold, line))
			continue
		}
		if p.line(indent, Plain(line)); t.below != nil {
			p.list(indent+"  ", t.below[n-1])
		}
	}
}

// fit cuts long cells and leaves out spare columns until the table is no wider than room.
func fit(whole []column, room int) []column {
	for {
		columns := slices.Clone(whole)
		if narrow(columns, room, shortCell) {
			return columns
		}
		next := slices.MaxFunc(whole, func(a, b column) int { return a.spare - b.spare })
		if next.spare == 0 {
			narrow(columns, room, shortestCell)
			return columns
		}
		whole = slices.DeleteFunc(whole, func(c column) bool { return c.header == next.header })
	}
}

// narrow takes from the widest columns, down to least, and reports whether they then fit.
func narrow(columns []column, room, least int) bool {
	for {
		total, widest := -columnGap, &columns[0]
		for i := range columns {
			if total += columns[i].width + columnGap; columns[i].width >= widest.width {
				widest = &columns[i]
			}
		}
		if total <= room || widest.width <= least {
			return total <= room
		}
		widest.width--
	}
}

// cell returns the text of a row, cut or padded to the column's width.
func (c column) cell(row int) string {
	const ellipsis = "..."
	text := c.cells[row]
	runes := []rune(text)
	for keep := min(len(runes), c.width); displayWidth(text) > c.width; keep-- {
		if text = string(runes[:keep]) + ellipsis; c.keepsEnd {
			text = ellipsis + string(runes[len(runes)-keep:])
		}
	}
	return text + strings.Repeat(" ", c.width-displayWidth(text))
}
