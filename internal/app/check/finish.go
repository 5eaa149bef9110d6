package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// finish sorts the findings, and gives each its excerpt and fingerprint.
func finish(findings []release.Finding, in *inputs, quotes *quoter) {
	slices.SortStableFunc(findings, func(a, b release.Finding) int {
		if order := cmp.Or(
			cmp.Compare(b.Severity, a.Severity),
			cmp.Compare(a.Location.Path, b.Location.Path),
			cmp.Compare(a.Location.Line, b.Location.Line),
			cmp.Compare(a.Rule, b.Rule),
		); order != 0 {
			return order
		}
		return cmp.Or(compareReleases(cmp.Or(a.Before, a.After), cmp.Or(b.Before, b.After)), cmp.Compare(a.Owner, b.Owner))
	})
	var files memo.Map[release.Location, []string]
	deleted := &deletions{delta: in.delta, quotes: quotes}
	repeats := map[string]int{}
	for i := range findings {
		f := &findings[i]
		f.Location.Line = max(f.Location.Line, 1)
		file := release.Location{Path: f.Location.Path, InBase: f.Location.InBase}
		lines := files.Get(file, func() []string {
			if file.InBase {
				return source.Lines(in.trees.Base, file.Path)
			}
			return source.Lines(in.trees.Head, file.Path)
		})
		if f.Location.Line <= len(lines) {
			f.Excerpt = quotes.excerpt(f, lines[f.Location.Line-1])
		}
		f.Deleted = deleted.of(f)
		subject := fingerprintKey(f)
		f.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, subject, repeats[subject])))[:32]
		repeats[subject]++
		if f.Policy != nil {
			f.Policy.Reason = quotes.secrets.text(f.Policy.Reason)
		}
	}
}

func compareReleases(a, b *release.Release) int {
	if a == nil || b == nil {
		return 0
	}
	for _, field := range (release.Cluster | release.Namespace | release.Name | release.Owner).Each() {
		if order := cmp.Compare(a.Get(field).String(), b.Get(field).String()); order != 0 {
			return order
		}
	}
	return 0
}

// fingerprintKey leaves out lines, so that a finding keeps its identity while the file is edited.
func fingerprintKey(f *release.Finding) string {
	if r := cmp.Or(f.Before, f.After); r != nil {
		return fmt.Sprintf("%q %q %q %q %q", f.Rule, r.Root, r.Cluster, r.Identity, r.Owner)
	}
	return fmt.Sprintf("%q %q %q", f.Rule, f.Owner, f.Location.Path)
}
