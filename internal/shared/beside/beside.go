// Package beside tells which releases a PVC, a CRD or a Namespace belongs to, when a tool applies it beside them.
package beside

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Mentions holds the scalars of a release's values, each with whether its key speaks of a claim.
type Mentions map[string]bool

// Add is for a walk over the values.
func (m Mentions) Add(key string, scalar yamlnode.Node) {
	key = strings.ToLower(key)
	m[scalar.Value] = m[scalar.Value] || strings.Contains(key, "claim") || strings.Contains(key, "pvc") || key == "existingvolume"
}

// Query asks whose an object is.
type Query[R comparable] struct {
	// Name is the object's, and Dir the folder of its file.
	Name, Dir string
	// Candidates are the releases that could use it, and Beside those that are applied with it.
	Candidates, Beside []R
	// Mentions reads a release's values. Describe returns its names, and the folder that declares it.
	Mentions func(R) Mentions
	Describe func(R) (names []string, dir string)
}

// Owners returns the releases whose values name the object, or else the one that it lies beside.
func Owners[R comparable](q Query[R]) (releases []R, named bool) {
	for _, r := range q.Candidates {
		// A short name such as "data" is in many values by chance.
		if asClaim, mentioned := q.Mentions(r)[q.Name]; asClaim || mentioned && len(q.Beside) == 1 && q.Beside[0] == r {
			releases = append(releases, r)
		}
	}
	if releases != nil {
		return releases, true
	}
	isCandidate := map[R]bool{}
	for _, r := range q.Candidates {
		isCandidate[r] = true
	}
	// Among many releases, only a name or a folder tells whose an object is.
	var inFolder []R
	longest := 0
	for _, r := range q.Beside {
		names, dir := q.Describe(r)
		if dir == q.Dir || len(q.Beside) == 1 {
			inFolder = append(inFolder, r)
		}
		for _, name := range names {
			if isCandidate[r] && len(name) > longest && strings.Contains(q.Name, name) {
				releases, longest = []R{r}, len(name)
			}
		}
	}
	if releases == nil && len(inFolder) == 1 && slices.Contains(q.Candidates, inFolder[0]) {
		return inFolder, false
	}
	return releases, false
}
