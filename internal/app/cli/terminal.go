package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/helmguard/helmguard/internal/app/report"
)

const (
	// narrowest is the least width that text is fitted to.
	narrowest = 40
	// hookWidth is that of pre-commit's own lines. It gives its hooks a terminal of no size.
	hookWidth = 80
)

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// screen returns the options that suit standard output.
func (a *app) screen(verbose bool) report.Options {
	color := isTerminal(a.Stdout) && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"
	return report.Options{Color: color, Width: a.width(), Verbose: verbose}
}

// width returns zero where standard output is no terminal, and COLUMNS does not say.
func (a *app) width() int {
	columns, _ := strconv.Atoi(a.getenv("COLUMNS"))
	if file, ok := a.Stdout.(*os.File); ok && columns <= 0 && isTerminal(file) {
		if columns, _, _ = term.GetSize(int(file.Fd())); columns <= 0 {
			columns = hookWidth
		}
	}
	if columns <= 0 {
		return 0
	}
	return max(columns, narrowest)
}

// progress draws a bar on a terminal, and nothing where out is nil.
type progress struct {
	out            io.Writer
	total, percent int
}

func (a *app) newProgress(total int) *progress {
	if isTerminal(a.Stderr) {
		return &progress{out: a.Stderr, total: total}
	}
	return &progress{total: total}
}

func (p *progress) show(done int) {
	const width = 30
	if percent := 100 * done / p.total; p.out != nil && (done == 0 || percent != p.percent) {
		p.percent = percent
		filled := width * done / p.total
		_, _ = fmt.Fprintf(p.out, "\r[%s%s] %d of %d commits", strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, p.total)
	}
}

func (p *progress) clear() {
	if p.out != nil {
		_, _ = fmt.Fprint(p.out, "\r\x1b[K")
	}
}
