package stake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/release"
)

// maxNamed is how many things of one sort a summary names.
const maxNamed = 4

type fateWords struct {
	fate   release.Fate
	format string
}

// fates are in the order in which a summary tells them.
var fates = []fateWords{
	{release.Blocking, "the new install fails on %s, which the old release still owns"},
	{release.Deleted, "deletes %s"},
	{release.Pruned, "prunes %s"},
	{release.Stranded, "leaves %s running in the old namespace"},
	{release.LeftBehind, "leaves %s behind"},
}

func fateRank(fate release.Fate) int {
	return slices.IndexFunc(fates, func(words fateWords) bool { return words.fate == fate })
}

// summarize puts a stake into words.
func summarize(entries []entry, stake *release.Stake) {
	var clauses []string
	if stake.Stateless {
		clauses = append(clauses, "nothing stateful")
	}
	for _, words := range fates {
		var names []string
		for _, e := range entries {
			if e.Fate == words.fate {
				names = append(names, e.String())
			}
		}
		if names != nil {
			clauses = append(clauses, fmt.Sprintf(words.format, joinFew(names)))
		}
	}
	stake.Known = strings.Join(clauses, "; ")
	switch {
	case stake.Unknown == "":
	case clauses == nil:
		clauses = append(clauses, "unknown ("+stake.Unknown+")")
	default:
		clauses = append(clauses, "there may be more ("+stake.Unknown+")")
	}
	stake.Summary = strings.Join(clauses, "; ")
}

func (e entry) String() string {
	text := e.noun + " " + e.Name
	gone := e.Fate == release.Deleted || e.Fate == release.Pruned
	switch {
	case e.Size != "":
		return text + " (" + e.Size + ")"
	case gone && e.Kind == kube.Namespace:
		return text + " (with all in it)"
	case gone && e.Kind == kube.CRD:
		return text + " (with all its objects)"
	default:
		return text
	}
}

// joinFew joins the first few names, and counts the rest.
func joinFew(names []string) string {
	if len(names) > maxNamed {
		names = append(names[:maxNamed:maxNamed], fmt.Sprintf("%d more", len(names)-maxNamed))
	}
	return prose.And(names)
}
