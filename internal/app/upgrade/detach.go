package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// claimsOf returns the claims that a workload uses: its templates' and those that it mounts.
func (m *manifest) claimsOf(workload *chart.Object) []chart.Object {
	var claims []chart.Object
	for _, template := range workload.Claims {
		claims = append(claims, workload.ClaimOf(template))
	}
	for _, name := range workload.Mounts {
		// A claim that the chart does not make may well have content.
		claim := &chart.Object{Kind: kube.Claim, Namespace: workload.Namespace, Name: name, Filled: true}
		claims = append(claims, *cmp.Or(m.byKey[keyOf(claim)], claim))
	}
	return claims
}

// uses reports whether any workload uses a claim.
func (m *manifest) uses(claim chart.Object) bool {
	return slices.ContainsFunc(m.objects, func(workload *chart.Object) bool {
		return slices.ContainsFunc(m.claimsOf(workload), func(used chart.Object) bool {
			return used.Namespace == claim.Namespace && (covers(used.Name, claim.Name) || covers(claim.Name, used.Name))
		})
	})
}

// covers reports whether a name is another, or stands for it with * for a replica.
func covers(pattern, name string) bool {
	return pattern == name || pattern == strings.TrimRight(name, "0123456789")+"*"
}

// detachments returns the claims that survive, while the workload that used them starts empty.
// A workload that leaves without a successor is a part that was switched off.
func detachments(base, head *manifest, lost []release.Object) []harm {
	var harms []harm
	for _, was := range base.objects {
		for _, claim := range base.claimsOf(was) {
			found := loss(detached, &claim)
			if head.uses(claim) || slices.Contains(lost, claim.Model(release.Deleted)) || slices.Contains(harms, found) || was.Kind == "Job" {
				continue
			}
			if slices.ContainsFunc(head.objects, func(is *chart.Object) bool { return succeeds(is, was, base) && startsEmpty(is, base, head) }) {
				harms = append(harms, found)
			}
		}
	}
	return harms
}

// succeeds reports whether a workload of head takes the place of one of base: it has
// that one's name, or is new and runs one of its images.
func succeeds(is, was *chart.Object, base *manifest) bool {
	if is.Images == nil || is.Kind == "Job" {
		return false
	}
	return is.Name == was.Name || base.byKey[keyOf(is)] == nil && slices.ContainsFunc(is.Images, func(image string) bool { return slices.Contains(was.Images, image) })
}

// startsEmpty reports whether a workload of head has no claim at all, or a new one without content.
func startsEmpty(workload *chart.Object, base, head *manifest) bool {
	claims := head.claimsOf(workload)
	return claims == nil || slices.ContainsFunc(claims, func(claim chart.Object) bool {
		return !claim.Filled && base.byKey[keyOf(&claim)] == nil && !base.uses(claim)
	})
}
