package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// reportFailures gives one failure for each error, however many clusters share
// it. What was broken before is a gap, and an edit that feeds it is not checked.
func (c *comparison) reportFailures(diffs []*clusterDiff) {
	standing := map[errorKey]bool{}
	for _, d := range diffs {
		for _, applier := range failed(d.base) {
			standing[errorKey{applier.Err.At.Path, applier.Err.Reason}] = true
		}
	}
	var locations []release.Location
	appliers := map[release.Location][]failure{}
	for _, d := range diffs {
		for _, applier := range failed(d.base) {
			if applier.Err.Limit || d.head == nil {
				d.reportUnbuilt(applier, counterpart(applier, d.head), applier.Err)
			}
		}
		d.reportUnreadableBuilds()
		for _, applier := range failed(d.head) {
			f, isNew := d.failureOf(applier, standing)
			if !isNew {
				continue
			}
			at := d.blameFailure(applier)
			if appliers[at] == nil {
				locations = append(locations, at)
			}
			appliers[at] = append(appliers[at], f)
		}
	}
	for _, at := range locations {
		c.result.Failures = append(c.result.Failures, problemOf(at, appliers[at]))
	}
}

// failureOf returns false for an applier of head whose error is no new failure, and reports what that leaves unchecked.
func (d *clusterDiff) failureOf(applier *deploy.Applier, standing map[errorKey]bool) (failure, bool) {
	was := d.inBase(applier)
	previous := errorInBase(was, applier, standing)
	if previous != nil && (previous.Limit || !applier.Err.Limit) || applier.Suspended() && !applier.Err.Limit {
		d.result.Gaps = append(d.result.Gaps, FailureGap(applier))
		if was == nil || !previous.IsLimit() {
			d.reportUnbuilt(was, applier, applier.Err)
		}
		return failure{}, false
	}
	f := d.newFailure(was, applier)
	if !d.head.Root.IsDeclared() && d.comparison.head.IsTemplate(applier.Err) && (!f.hadRelease || len(d.head.Root.Files) > 0) {
		// Nothing applies it as it is. What it declared before is now out of sight.
		if f.hadRelease {
			d.reportUnbuilt(was, applier, applier.Err)
		}
		return failure{}, false
	}
	return f, true
}

// errorKey tells the errors of builds apart, across clusters and commits.
type errorKey struct{ path, reason string }

// errorInBase returns why an applier failed in base, or nil. A new applier may meet an error that others had.
func errorInBase(was, is *deploy.Applier, standing map[errorKey]bool) *source.Error {
	switch {
	case was != nil && was.Failure() != nil:
		return was.Failure().Err
	case was == nil && standing[errorKey{is.Err.At.Path, is.Err.Reason}]:
		return is.Err
	default:
		return nil
	}
}

// failure is an applier that newly fails.
type failure struct {
	applier *deploy.Applier
	cluster *deploy.Cluster
	// hadRelease is set if base has a release under it, and holdsRelease also if head seems to.
	hadRelease, holdsRelease bool
}

func (d *clusterDiff) newFailure(was, is *deploy.Applier) failure {
	f := failure{applier: is, cluster: d.head}
	f.hadRelease = was != nil && slices.ContainsFunc(d.base.Releases, func(r *deploy.Release) bool {
		return slices.ContainsFunc(chain(r.AppliedObject), func(at *deploy.AppliedObject) bool { return at.Applier() == was })
	})
	if f.holdsRelease = f.hadRelease; !f.hadRelease {
		_, holds := d.filesUnder(was, is)
		f.holdsRelease = holds.Has(discover.HelmRelease)
	}
	return f
}

// matters orders failures by how sure it is that they keep a release from being applied.
func (f failure) matters() int {
	if confidence := f.applier.Confidence(); confidence == release.Declared || f.holdsRelease {
		return int(release.Sample - confidence)
	}
	return 0
}

func problemOf(at release.Location, failures []failure) release.Problem {
	worst := slices.MaxFunc(failures, func(a, b failure) int { return cmp.Compare(a.matters(), b.matters()) })
	applier := worst.applier
	problem := release.Problem{Tool: release.Flux, Owner: applier.Owner(), Confidence: applier.Confidence(), Location: at}
	problem.NoRelease = problem.Confidence != release.Declared && !worst.holdsRelease
	if worst.cluster.Version.Dialect() == kustomize.Version4 && kustomize.IsRefusal(applier.Err) {
		problem.Assumes = "the older kustomize of this cluster's Flux refuses it too"
	}
	var clusters []string
	for _, f := range failures {
		clusters = append(clusters, f.cluster.Root.Name)
		if f.applier.Plan != nil {
			f.applier.Plan.Paths(func(path string) { problem.Files = append(problem.Files, path) })
		}
	}
	if applier.Err.Limit && problem.Confidence == release.Inferred {
		// Flux may well apply it, so a warning would let any change through unchecked.
		problem.Confidence = release.Declared
	}
	subject := fmt.Sprintf("%s (%s)", strings.Replace(applier.String(), "the entry point", "The entry point", 1), strings.Join(slices.Compact(clusters), ", "))
	problem.Message, problem.Remedy = prose.Failure(release.Flux, subject, "does not build", describeError(applier, at), applier.Err.Limit)
	return problem
}

// failed returns the appliers that fail, other than those below one that does.
func failed(c *deploy.Cluster) []*deploy.Applier {
	var appliers []*deploy.Applier
	for i := 0; c != nil && i < len(c.Appliers); i++ {
		if applier := c.Appliers[i]; applier.Failure() == applier {
			appliers = append(appliers, applier)
		}
	}
	return appliers
}

func describeError(applier *deploy.Applier, shown release.Location) string {
	if file := applier.Err.At.Path; applier.Err.At.Line > 0 || file != shown.Path && applier.Plan != nil && applier.Plan.Err == nil {
		return fmt.Sprintf("in %s, %s", file, applier.Err.Reason)
	}
	return applier.Err.Reason
}

// FailureGap returns the gap for an applier that does not build.
func FailureGap(applier *deploy.Applier) release.Gap {
	return release.Gap{Path: applier.Err.At.Path, Reason: fmt.Sprintf("%s does not build, so its releases are unknown: %s", applier, applier.Err.Reason)}
}

// failsIn reports whether the other side cannot tell what an applier holds, because
// that applier or one above it does not build there.
func failsIn(applier *deploy.Applier, other *deploy.Cluster) bool {
	return failureIn(applier, other) != nil
}

// failureIn returns why not, or nil.
func failureIn(applier *deploy.Applier, other *deploy.Cluster) *source.Error {
	for ; applier != nil; applier = applier.Parent {
		if found := counterpart(applier, other); found != nil && found.Failure() != nil {
			return found.Failure().Err
		} else if found != nil {
			break
		}
	}
	return nil
}
