// Package verify tries the fixes that parsers offer, and keeps those that work.
package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/release"
)

// maxTrials bounds the checks that verifying may cost. One trial checks any
// number of fixes, so only those that get in each other's way need more.
const maxTrials = 12

// Request is the check whose fixes are verified.
type Request struct {
	Head *gittree.Tree
	// Recheck returns the findings of another head, from its sources alone and before any policy hides one.
	Recheck func(head *gittree.Tree) ([]release.Finding, error)
	// Partial is set when the findings are not those that Recheck gives for Head,
	// because paths have narrowed them, or a plan or preview has a part in them.
	Partial bool
}

// Fixes leaves each finding the first of its fixes that makes it go away
// and brings no regression in any cluster, or none. The fixes that stay are also
// right when they are made together.
func Fixes(ctx context.Context, request Request, findings []release.Finding) {
	offered := make([][]release.Fix, len(findings))
	choices := 0
	for i := range findings {
		if f := &findings[i]; f.Policy == nil {
			offered[i], choices = f.Fixes, max(choices, len(f.Fixes))
		}
		findings[i].Fixes = nil
	}
	if choices == 0 {
		return
	}
	v, targets := newVerifier(ctx, request, findings)
	for choice := range choices {
		var batch []*candidate
		byEdits := map[string]*candidate{}
		chosen := map[int]*candidate{}
		for i := range findings {
			f := &findings[i]
			if f.Fixes != nil || choice >= len(offered[i]) || len(targets(f)) == 0 {
				continue
			}
			fix := offered[i][choice]
			key := edit.Key(fix.Edits...)
			if byEdits[key] == nil {
				byEdits[key] = &candidate{edits: fix.Edits}
				batch = append(batch, byEdits[key])
			}
			chosen[i] = byEdits[key]
			chosen[i].targets = append(chosen[i].targets, targets(f)...)
		}
		v.verifyAll(batch)
		for i, fix := range chosen {
			if fix.verified {
				findings[i].Fixes = offered[i][choice : choice+1]
			}
		}
	}
}

// findingKey is a finding without what a fix or redaction may alter: lines and words.
type findingKey struct {
	rule          string
	outcome       release.Outcome
	before, after release.Identity
	// file declares the release, or holds the problem.
	file string
}

func keyOf(f *release.Finding) findingKey {
	v := findingKey{rule: f.Rule, outcome: f.Outcome, before: asSecret(f.Before), after: asSecret(f.After), file: f.Location.Path}
	if r := cmp.Or(f.Before, f.After); r != nil {
		v.file = r.Declared.Path
	}
	return v
}

// asSecret marks every part of an identity as secret, so that it equals its redacted copy.
func asSecret(r *release.Release) release.Identity {
	if r == nil {
		return release.Identity{}
	}
	return release.Identity{
		Cluster: release.Secret(r.Cluster), Namespace: release.Secret(r.Namespace), Name: release.Secret(r.Name),
		StorageNamespace: release.Secret(r.StorageNamespace), StorageDriver: release.Secret(r.StorageDriver),
	}
}

// candidate is one fix, with the findings of all clusters that offer it.
type candidate struct {
	edits    []release.Edit
	targets  []findingKey
	verified bool
}

type verifier struct {
	ctx     context.Context
	request Request
	// baseline counts the findings that head has without any fix.
	baseline map[findingKey]int
	accepted []*candidate
	trials   int
}

// newVerifier also returns the findings that a finding's fix must make go away.
// A plan or preview does not follow an edit, so the fix for one of its findings
// is held against what the sources alone say of that owner.
func newVerifier(ctx context.Context, request Request, findings []release.Finding) (*verifier, func(*release.Finding) []findingKey) {
	v := &verifier{ctx: ctx, request: request, baseline: map[findingKey]int{}}
	if request.Partial {
		findings, _ = request.Recheck(request.Head)
	}
	byOwner := map[string][]findingKey{}
	for i := range findings {
		v.baseline[keyOf(&findings[i])]++
		byOwner[findings[i].Owner] = append(byOwner[findings[i].Owner], keyOf(&findings[i]))
	}
	return v, func(f *release.Finding) []findingKey {
		if own := keyOf(f); v.baseline[own] > 0 {
			return []findingKey{own}
		}
		return byOwner[f.Owner]
	}
}

// verifyAll verifies as many of the candidates as it can, in batches.
func (v *verifier) verifyAll(candidates []*candidate) {
	for queue := [][]*candidate{candidates}; len(queue) > 0 && v.trials < maxTrials && v.ctx.Err() == nil; {
		var batch, waiting []*candidate
		var set edit.Set
		for _, fix := range v.accepted {
			set.Add(fix.edits...)
		}
		for _, fix := range queue[0] {
			if set.Add(fix.edits...) {
				batch = append(batch, fix)
			} else {
				waiting = append(waiting, fix)
			}
		}
		queue = queue[1:]
		if len(batch) == 0 {
			continue
		}
		// What overlaps a fix of this batch gets its turn if that one fails.
		queue = slices.Concat(v.try(&set, batch), queue, [][]*candidate{waiting})
	}
}

// try accepts a batch that removes its findings and brings no regression. Otherwise it returns
// the batches to try instead, without the candidates that are known to fail.
func (v *verifier) try(set *edit.Set, batch []*candidate) [][]*candidate {
	v.trials++
	var findings []release.Finding
	head, err := Edited(v.request.Head, set)
	if err == nil {
		findings, err = v.request.Recheck(head)
	}
	if err != nil {
		return halves(batch)
	}
	seen := map[findingKey]int{}
	var regressions []*release.Finding
	for i := range findings {
		f := &findings[i]
		key := keyOf(f)
		if seen[key]++; seen[key] > v.baseline[key] && isRegression(f) {
			regressions = append(regressions, f)
		}
	}
	ineffective := func(fix *candidate) bool {
		return slices.ContainsFunc(fix.targets, func(target findingKey) bool { return seen[target] > 0 })
	}
	switch {
	case len(regressions) > 0:
		return splitByRegressions(batch, regressions)
	case slices.ContainsFunc(batch, ineffective):
		return [][]*candidate{slices.DeleteFunc(batch, ineffective)}
	case slices.ContainsFunc(v.accepted, ineffective):
		return halves(batch)
	}
	for _, fix := range batch {
		fix.verified = true
	}
	v.accepted = append(v.accepted, batch...)
	return nil
}

// isRegression reports whether a new finding rules a fix out. A note does so if a
// release is lost, as when the fix takes one out of the build.
func isRegression(f *release.Finding) bool {
	return f.Severity > release.Note || f.Outcome != release.NoOutcome && f.Outcome != release.Orphaned
}

// Edited returns a tree with edits made, which is the same tree if they change nothing.
func Edited(tree *gittree.Tree, set *edit.Set) (*gittree.Tree, error) {
	files, err := set.Files(tree)
	if err != nil {
		return nil, err
	}
	contents := make(map[string][]byte, len(files))
	for _, file := range files {
		contents[file.Path] = file.New
	}
	return tree.With(contents)
}
