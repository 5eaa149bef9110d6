package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// Result is how a cluster differs from its declaration.
type Result struct {
	Scope *Scope
	// Installed counts the releases that run, Matched those of them that are declared, and Ignored those that the user set aside.
	Installed, Matched, Ignored int
	Undeclared                  []*Undeclared
	Missing                     []release.Release
	// Unsure holds what can be called neither matched nor drifted.
	Unsure []Unsure
	// Cut is set for a list that ends at Helm's default maximum.
	Cut bool
	// Notes say in whole sentences what limits the result.
	Notes []string
	Gaps  []release.Gap
}

// Undeclared is a release that runs, and that nothing in the scope declares.
type Undeclared struct {
	Installed
	// DeclaredIn names the other roots that declare a release of that namespace and name.
	DeclaredIn []string
	// Dropped is the commit that stopped declaring it, if history shows one.
	Dropped *Commit
	// Successor is the declared release that it likely became, and Evidence says why.
	Successor *release.Release
	Evidence  string
}

// Commit is one that dropped a release.
type Commit struct {
	ID, Subject string
	// Location is the causing line, as that commit has it.
	Location release.Location
}

// Unsure is a release, declared or running, with why nothing can be said of it.
type Unsure struct{ Release, Reason string }

// HasDrift reports whether anything certainly differs.
func (r *Result) HasDrift() bool { return len(r.Undeclared)+len(r.Missing) > 0 }

// Compare holds a list against a scope. Ignores names the releases that something else manages.
func Compare(scope *Scope, list List, ignores func(*release.Release) bool) *Result {
	result := &Result{Scope: scope, Cut: list.looksCut()}
	running := map[release.Identity]Installed{}
	for _, i := range list {
		// Helm 4 also lists those of which only the history is kept.
		if i.Status != "uninstalled" {
			running[i.identity()] = i
		}
	}
	result.Installed = len(running)
	declared := map[release.Identity][]release.Release{}
	var partlyKnown []release.Release
	for _, r := range scope.Releases {
		if declared[nameOf(r)] = append(declared[nameOf(r)], r); !isKnown(r.Namespace, r.Name) {
			partlyKnown = append(partlyKnown, r)
		}
	}
	for _, i := range sortedValues(running) {
		result.addInstalled(i, declared[i.identity()] != nil, partlyKnown, ignores)
	}
	for _, r := range scope.Releases {
		same := declared[nameOf(r)]
		if _, runs := running[nameOf(r)]; runs || same == nil || ignores(&r) {
			continue
		}
		if reason := whyNotMissing(same, scope, list); reason != "" {
			result.Unsure = append(result.Unsure, Unsure{r.String(), "It is declared and not listed, but " + reason + "."})
		} else {
			result.Missing = append(result.Missing, r)
		}
		delete(declared, nameOf(r))
	}
	result.addNotes(list)
	return result
}

func (r *Result) addInstalled(i Installed, declared bool, partlyKnown []release.Release, ignores func(*release.Release) bool) {
	like := slices.IndexFunc(partlyKnown, i.mayBe)
	switch {
	case declared:
		r.Matched++
	case ignores(&release.Release{Identity: i.identity()}):
		r.Ignored++
	case slices.ContainsFunc(r.Scope.Unrecorded, func(other release.Release) bool { return nameOf(other) == i.identity() }):
		r.Unsure = append(r.Unsure, Unsure{i.String(), "Argo CD declares it, so Helm's record is from an earlier install. `helm uninstall` would delete what Argo CD runs."})
	case like >= 0:
		r.Unsure = append(r.Unsure, Unsure{i.String(), fmt.Sprintf("It runs, and may be the one that is declared as %s.", partlyKnown[like])})
	default:
		undeclared := &Undeclared{Installed: i}
		for _, other := range r.Scope.Elsewhere {
			if nameOf(other) == i.identity() && !slices.Contains(undeclared.DeclaredIn, other.Root) {
				undeclared.DeclaredIn = append(undeclared.DeclaredIn, other.Root)
			}
		}
		r.Undeclared = append(r.Undeclared, undeclared)
	}
}

// whyNotMissing says, as a clause, why the list need not have a release. It takes all declarations of one name.
func whyNotMissing(same []release.Release, scope *Scope, list List) string {
	r := same[0]
	name, _ := r.Name.Text()
	inAll := !slices.ContainsFunc(scope.Clusters, func(cluster string) bool {
		return !slices.ContainsFunc(same, func(r release.Release) bool { return clusterOf(r) == cluster })
	})
	switch driver, _ := r.StorageDriver.Text(); {
	case !isKnown(r.Namespace, r.Name, r.StorageNamespace, r.StorageDriver):
		return "a part of its identity is not known"
	case r.Conditional != "":
		return r.Conditional
	case driver != "" && !strings.HasPrefix(driver, "secret"):
		return "Helm stores it with the driver " + driver + ", which `helm list` reads only under HELM_DRIVER=" + driver
	case !inAll && len(scope.Roots) == 1:
		return "it is for " + clusterOf(r) + ", which may be another cluster"
	case list.mayOmit(name):
		return "the list may be cut before it"
	default:
		return ""
	}
}

func (r *Result) addNotes(list List) {
	if r.Cut {
		r.Notes = append(r.Notes, fmt.Sprintf("The list looks cut: it has %d entries, which is Helm's default maximum. Make it with `%s`.", helmMax, ListCommand))
	}
	if r.Scope.Unrecorded != nil {
		r.Notes = append(r.Notes, "Argo CD leaves no Helm records to compare, so its releases are left out. `argocd app list` shows what it runs.")
	}
	if len(r.Scope.Clusters) > 1 && len(r.Scope.Roots) == 1 && r.Scope.Releases != nil {
		r.Notes = append(r.Notes, "The root deploys to several clusters. Say which one the list is of with --cluster: "+strings.Join(r.Scope.Clusters, "; ")+".")
	}
	inOne := len(list) > 0 && !slices.ContainsFunc(list, func(i Installed) bool { return i.Namespace != list[0].Namespace })
	if inOne && r.Matched > 0 && slices.ContainsFunc(r.Missing, func(m release.Release) bool { return m.Namespace.String() != list[0].Namespace }) {
		r.Notes = append(r.Notes, "All entries are in one namespace. Was the list made with --all-namespaces?")
	}
}

// identity returns the parts of an identity that Helm lists.
func (i Installed) identity() release.Identity {
	return release.Identity{Namespace: release.Known(i.Namespace), Name: release.Known(i.Name)}
}

func nameOf(r release.Release) release.Identity {
	return release.Identity{Namespace: r.Namespace, Name: r.Name}
}

// mayBe reports whether a release that is only partly known can be this one.
func (i Installed) mayBe(r release.Release) bool {
	chart, known := r.Chart.Text()
	_, named := r.Name.Text()
	return r.Namespace.Compare(release.Known(i.Namespace)) != release.Different && r.Name.Compare(release.Known(i.Name)) != release.Different &&
		(named || !known || i.hasChart(chart))
}

func isKnown(values ...release.Value) bool {
	return !slices.ContainsFunc(values, func(v release.Value) bool {
		_, known := v.Text()
		return !known
	})
}

func sortedValues(running map[release.Identity]Installed) []Installed {
	return slices.SortedFunc(maps.Values(running), func(a, b Installed) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}
