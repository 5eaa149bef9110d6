package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// pairAcrossTools joins each removal with an addition of the same namespace and
// name in another tool. Tools name clusters in their own ways, so that both
// mean one cluster can only be assumed.
func pairAcrossTools(changes []release.Change) []release.Change {
	type key struct {
		tool            release.Tool
		namespace, name string
	}
	keyOf := func(tool release.Tool, r *release.Release) (key, bool) {
		namespace, knownNamespace := r.Namespace.Text()
		name, knownName := r.Name.Text()
		return key{tool, namespace, name}, knownNamespace && knownName
	}
	var tools []release.Tool
	added := map[key]*release.Release{}
	for _, change := range changes {
		if change.Before != nil || change.After == nil {
			continue
		}
		if k, ok := keyOf(change.After.Tool, change.After); ok && added[k] == nil {
			added[k] = change.After
			if !slices.Contains(tools, k.tool) {
				tools = append(tools, k.tool)
			}
		}
	}
	for i, change := range changes {
		if change.Removal == nil || change.Removal.Outcome == release.Fails {
			continue
		}
		for _, tool := range tools {
			if k, ok := keyOf(tool, change.Before); ok && tool != change.Before.Tool && added[k] != nil {
				changes[i] = handOver(change.Before, added[k], change.Removal)
				break
			}
		}
	}
	return changes
}

func handOver(before, after *release.Release, removal *release.Effect) release.Change {
	change := release.Change{Before: before, After: after, PairedBy: "same namespace and name in another tool", Differs: release.Owner}
	effect := &release.Effect{
		Assumes: "both tools manage the same cluster",
		Cause:   after.Declared,
		Related: []release.Related{{Location: removal.Cause, Label: fmt.Sprintf("%s lets go of it here", before.Tool.Title())}},
	}
	var remedies []string
	adopts, toAdopt, refusal := after.Custody.Adopts, after.Custody.ToAdopt, "the name is in use"
	if !before.Tool.KeepsRecords() {
		adopts, toAdopt, refusal = after.Custody.TakesObjects, after.Custody.ToTakeObjects, "Helm has no record of the objects that exist"
	}
	if !adopts {
		remedies = append(remedies, toAdopt)
	}
	storageMoves := before.Tool.KeepsRecords() && after.Tool.KeepsRecords() && before.StorageNamespace.Compare(after.StorageNamespace) != release.Same
	if storageMoves {
		change.Differs |= release.StorageNamespace
		remedies = append(remedies, fmt.Sprintf("Both must keep the Helm record in one namespace, which is %s now.", before.StorageNamespace))
	}
	switch {
	case removal.Outcome != release.Orphaned:
		effect.Outcome, effect.Cause, effect.Pruned = release.Missing, removal.Cause, removal.Pruned
		effect.ToKeep, effect.ByPrune = removal.ToKeep, removal.ByPrune
		effect.Related = []release.Related{{Location: after.Declared, Label: fmt.Sprintf("%s takes it here", after.Tool.Title())}}
		effect.Detail = "The old tool uninstalls the release by name, even after the new one has taken it over."
		if !before.Tool.KeepsRecords() {
			effect.Detail = before.Tool.Title() + " deletes the objects that it still tracks, even after the new tool has taken them over."
		}
		remedies = slices.Insert(remedies, 0, before.Custody.ToForget)
		change.Handover = effect
	case storageMoves:
		effect.Outcome = release.Orphaned
		effect.Detail = "The new tool does not find the old Helm record. It installs a second release, and the old record stays behind."
		change.Move = effect
	case !adopts:
		effect.Outcome = release.Fails
		effect.Detail = "The old tool leaves the release running, and the new one's install fails because " + refusal + "."
		change.Handover = effect
	}
	effect.Related = slices.DeleteFunc(effect.Related, func(r release.Related) bool { return r.Location.Path == "" })
	effect.Remedy = strings.TrimSpace(strings.Join(remedies, " "))
	return change
}
