package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/helmguard/helmguard/release"
)

// lowerUnmerged makes a warning of each error about a release that the default branch never
// had. A branch often corrects its own work, and no cluster has seen that yet.
func (c *Checker) lowerUnmerged(ctx context.Context, request *Request, findings []release.Finding) {
	aboutRelease := func(f release.Finding) bool { return f.Severity > release.Note && cmp.Or(f.Before, f.After) != nil }
	// A plan or a preview is of a state, which shows what is deployed.
	if request.Merged == nil || len(request.Plans)+len(request.Previews) > 0 || !slices.ContainsFunc(findings, aboutRelease) {
		return
	}
	wasMerged := c.mergedReleases(ctx, request)
	for i := range findings {
		if f := &findings[i]; aboutRelease(*f) && !wasMerged(f) {
			f.Severity, f.Unmerged = release.Warning, true
			f.Detail = "The default branch never had this release, so this matters only where a cluster follows this branch. " + f.Detail
			if f.Before != nil && f.Outcome != release.Fails && f.Rule != "invalid-name" {
				f.Fixes, f.ToKeepData, f.Remedy = nil, nil, "Nothing, unless it is deployed already."
			}
		}
	}
}

// mergedReleases returns a test of whether the default branch may have had a finding's release.
func (c *Checker) mergedReleases(ctx context.Context, request *Request) func(*release.Finding) bool {
	always := func(*release.Finding) bool { return true }
	trees := request.Merged()
	if len(trees) == 0 {
		return always
	}
	base, err := c.List(ctx, request.Base.Tree, request.Config)
	if err != nil {
		return always
	}
	inBase := map[release.Identity]bool{}
	for _, r := range base.Releases {
		inBase[r.Key()] = true
	}
	merged := map[release.Identity]bool{}
	// Those that base lacks may be there under another root, or with a part that is now known.
	var respelled []release.Release
	for _, tree := range trees {
		inventory, err := c.List(ctx, tree, request.Config)
		if err != nil || slices.ContainsFunc(inventory.Gaps, func(gap release.Gap) bool { return !hasGapAt(base, gap.Path) }) {
			// What could not be read there may hold any release.
			return always
		}
		for _, r := range inventory.Releases {
			if !merged[r.Key()] && !inBase[r.Key()] {
				respelled = append(respelled, r)
			}
			merged[r.Key()] = true
		}
	}
	return func(f *release.Finding) bool {
		// What no list shows, such as the releases of a module that was not read, proves nothing by its absence.
		r := cmp.Or(f.Before, f.After)
		return merged[r.Key()] || f.Before != nil && !inBase[r.Key()] || slices.ContainsFunc(respelled, func(other release.Release) bool {
			return r.Namespace.Compare(other.Namespace) != release.Different && r.Name.Compare(other.Name) != release.Different
		})
	}
}

func hasGapAt(inventory *release.Inventory, path string) bool {
	return slices.ContainsFunc(inventory.Gaps, func(gap release.Gap) bool { return gap.Path == path })
}
