package report

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

// identityChange returns a finding's old and new identity, with whatever else differs.
func identityChange(f *release.Finding) string {
	if f.Before == nil || f.After == nil {
		if r := subject(f); r != nil {
			return fmt.Sprintf("%s  (%s)", shortName(r), r.Owner)
		}
		return ""
	}
	text := shortName(f.Before)
	if f.Changed.Has(release.Namespace|release.Name) && f.Before.String() != f.After.String() {
		text = oldAndNew(text, shortName(f.After), f.Before.String(), f.After.String())
	}
	others := f.Changed &^ (release.Namespace | release.Name)
	if f.Before.StoresInOwnNamespace() && f.After.StoresInOwnNamespace() {
		others &^= release.StorageNamespace
	}
	notes := each(others.Each(), func(field release.Field) string {
		was, is := f.Before.Effective(field), f.After.Effective(field)
		shortWas, shortIs := was.Short().String(), is.Short().String()
		if field == release.Cluster {
			shortWas, _ = release.ClusterWords(was)
			shortIs, _ = release.ClusterWords(is)
		}
		return fmt.Sprintf("%s: %s", field, oldAndNew(shortWas, shortIs, was.String(), is.String()))
	})
	if !others.Has(release.Owner) {
		notes = append([]string{f.After.Owner}, notes...)
	}
	return fmt.Sprintf("%s  (%s)", text, joined("; ", notes...))
}

// hasPlainOwner reports whether a release's owner says nothing that its name does not.
func hasPlainOwner(r release.Release) bool { return r.Owner == "HelmRelease/"+r.String() }

// shortName returns namespace/name, with long expressions shortened.
func shortName(r *release.Release) string {
	return release.Identity{Namespace: r.Namespace.Short(), Name: r.Name.Short()}.String()
}

// oldAndNew gives the short forms of two values, unless only the whole ones show how they differ.
func oldAndNew(shortOld, shortNew, old, now string) string {
	if shortOld == shortNew {
		return old + " -> " + now
	}
	return shortOld + " -> " + shortNew
}
