package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Commit is one commit of a change.
type Commit struct {
	ID      string
	Parents []string
	Message string
}

// revertMessage is what git and GitLab write, with the parent that is kept of a merge.
var revertMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`This reverts (?:commit ([0-9a-f]{7,})(?:, reversing\s+changes made to ([0-9a-f]{7,}))?|merge request)`)
})

// Unreverted returns the commits that no other of them reverts, unless that one is reverted in turn.
func Unreverted(commits []Commit) []Commit {
	revertedBy := map[int][]int{}
	for i, commit := range commits {
		for _, target := range revertsOf(commit, commits) {
			revertedBy[target] = append(revertedBy[target], i)
		}
	}
	known := map[int]bool{}
	var inEffect func(int) bool
	inEffect = func(i int) bool {
		if _, ok := known[i]; !ok {
			// Messages can name each other in a circle.
			known[i] = false
			known[i] = !slices.ContainsFunc(revertedBy[i], inEffect)
		}
		return known[i]
	}
	var kept []Commit
	for i, commit := range commits {
		if inEffect(i) {
			kept = append(kept, commit)
		}
	}
	return kept
}

// revertsOf returns the indexes of the commits that one reverts.
func revertsOf(revert Commit, commits []Commit) []int {
	var targets []int
	for _, match := range revertMessage().FindAllStringSubmatch(revert.Message, -1) {
		target := find(commits, match[1])
		if target < 0 {
			// A rebase gives the commit another id, and keeps its subject.
			target = slices.IndexFunc(commits, func(c Commit) bool {
				subject, _, _ := strings.Cut(c.Message, "\n")
				return strings.HasPrefix(revert.Message, `Revert "`+subject+`"`)
			})
		}
		if target < 0 {
			continue
		}
		targets = append(targets, target)
		if match[2] != "" {
			mainline := ancestry(commits, find(commits, match[2]))
			for i := range ancestry(commits, target) {
				if !mainline[i] {
					targets = append(targets, i)
				}
			}
		}
	}
	return targets
}

func find(commits []Commit, id string) int {
	return slices.IndexFunc(commits, func(c Commit) bool { return id != "" && strings.HasPrefix(c.ID, id) })
}

// ancestry returns a commit and its ancestors among the commits.
func ancestry(commits []Commit, start int) map[int]bool {
	reached := map[int]bool{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		if i := queue[0]; i >= 0 && !reached[i] {
			reached[i] = true
			for _, parent := range commits[i].Parents {
				queue = append(queue, find(commits, parent))
			}
		}
	}
	return reached
}
