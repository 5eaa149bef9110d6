package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// reportGitHub returns the text report, which is all that the log shows of a
// finding's location, and then one annotation for each cause.
func reportGitHub(r *Report, opts Options) string {
	var annotations strings.Builder
	annotated := map[release.Severity]int{}
	left := 0
	for _, e := range r.entries(opts.Verbose) {
		if annotated[e.first.Severity]++; annotated[e.first.Severity] > maxAnnotations {
			left++
			continue
		}
		at := e.first.Location
		if opts.Annotate != nil && at.Line > 0 && !at.InBase {
			at = opts.Annotate(at)
		}
		if at.Path != "" {
			at = withPathAndLine(at)
		}
		annotations.WriteString(Annotation(e.first.Severity, e.first.Rule, at, annotationMessage(e)))
	}
	if r.sawNoRelease() && len(r.Findings) == 0 {
		annotations.WriteString(Annotation(release.Note, "helmguard", release.Location{}, joined(" ", r.conclusion(), r.notRendered())))
	}
	log := reportText(r, opts)
	if left > 0 {
		log += fmt.Sprintf("GitHub shows %d annotations of each severity: %s only in this log and in the job summary.\n",
			maxAnnotations, counted(left, "more cause"))
	}
	return withoutCommands(log) + annotations.String()
}

func annotationMessage(e *entry) string {
	// GitHub wraps an annotation by itself.
	p := &page{Options: Options{Width: math.MaxInt}}
	p.text("", "", e.headline)
	// An annotation can only sit on a line that is still there.
	p.labelled("", "Deleted here:", each(e.deletedLines(), func(line release.Line) string { return strings.TrimSpace(line.Text) }))
	p.explanation("", e)
	if e.clusters != "" {
		p.line("(", Plain(e.clusters), ")")
	}
	return strings.TrimSuffix(p.String(), "\n")
}
