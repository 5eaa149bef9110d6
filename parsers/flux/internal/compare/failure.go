package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// reportFailures gives one failure for each cause, however many clusters share
// it. What was broken before is a gap, and an edit that feeds it is not checked.
func (c *comparer) reportFailures(diffs []*diff) {
	standing := map[cause]bool{}
	for _, d := range diffs {
		for _, unit := range failed(d.base) {
			standing[cause{unit.Err.At.Path, unit.Err.Reason}] = true
		}
	}
	var places []release.Location
	units := map[release.Location][]failure{}
	for _, d := range diffs {
		for _, unit := range failed(d.base) {
			if unit.Err.Limit || d.head == nil {
				d.unjudged(unit, counterpart(unit, d.head), unit.Err)
			}
		}
		d.reportOpaqueBuilds()
		for _, unit := range failed(d.head) {
			was := d.inBase(unit)
			earlier := earlierFault(was, unit, standing)
			if earlier != nil && (earlier.Limit || !unit.Err.Limit) || unit.Suspended() && !unit.Err.Limit {
				c.result.Gaps = append(c.result.Gaps, Broken(unit))
				if was == nil || earlier == nil || !earlier.Limit {
					d.unjudged(was, unit, unit.Err)
				}
				continue
			}
			at := c.locator().Failure(unit)
			if units[at] == nil {
				places = append(places, at)
			}
			units[at] = append(units[at], failure{unit, d.head.Root.Name})
		}
	}
	for _, at := range places {
		c.result.Failures = append(c.result.Failures, problemOf(at, units[at]))
	}
}

// cause tells the faults of builds apart, across clusters and commits.
type cause struct{ path, reason string }

// earlierFault returns why a unit failed in base, or nil. A new unit may meet a fault that others had.
func earlierFault(was, is *deploy.Unit, standing map[cause]bool) *kustomize.Error {
	switch {
	case was != nil && was.Failure() != nil:
		return was.Failure().Err
	case was == nil && standing[cause{is.Err.At.Path, is.Err.Reason}]:
		return is.Err
	default:
		return nil
	}
}

// failure is a unit that newly fails, with the name of its cluster.
type failure struct {
	unit    *deploy.Unit
	cluster string
}

func problemOf(at release.Location, failures []failure) release.Problem {
	unit := failures[0].unit
	problem := release.Problem{Tool: release.Flux, Owner: unit.Owner(), Location: at, Remedy: "Mend the file, and check again."}
	var clusters []string
	for _, f := range failures {
		clusters = append(clusters, f.cluster)
		if f.unit.Plan != nil {
			f.unit.Plan.Paths(func(path string) { problem.Files = append(problem.Files, path) })
		}
	}
	problem.Message = fmt.Sprintf("%s does not build (%s): %s. Flux applies and prunes nothing of it, so its releases are not checked.",
		capitalised(unit.String()), strings.Join(slices.Compact(clusters), ", "), describeError(unit, at))
	if unit.Err.Limit {
		problem.Message = fmt.Sprintf("%s is past a limit of helmguard (%s): %s. Its releases are not checked.",
			capitalised(unit.String()), strings.Join(slices.Compact(clusters), ", "), describeError(unit, at))
		problem.Remedy = limitRemedy
	}
	return problem
}

// failed returns the units that fail, other than those below one that does.
func failed(c *deploy.Cluster) []*deploy.Unit {
	var units []*deploy.Unit
	for i := 0; c != nil && i < len(c.Units); i++ {
		if unit := c.Units[i]; unit.Failure() == unit {
			units = append(units, unit)
		}
	}
	return units
}

func describeError(unit *deploy.Unit, shown release.Location) string {
	if file := unit.Err.At.Path; unit.Err.At.Line > 0 || file != shown.Path && unit.Plan != nil && unit.Plan.Err == nil {
		return fmt.Sprintf("in %s, %s", file, unit.Err.Reason)
	}
	return unit.Err.Reason
}

// Broken returns the gap for a unit that does not build.
func Broken(unit *deploy.Unit) release.Gap {
	return release.Gap{Path: unit.Err.At.Path, Reason: fmt.Sprintf("%s does not build, so its releases are unknown: %s", unit, unit.Err.Reason)}
}

func capitalised(name string) string {
	if rest, ok := strings.CutPrefix(name, "the "); ok {
		return "The " + rest
	}
	return name
}
