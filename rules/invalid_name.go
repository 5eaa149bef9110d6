package rules

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helmguard/helmguard/release"
)

// The longest names that Helm and Kubernetes take. The rule for release names
// mirrors Helm's chartutil.ValidateReleaseName, whose package links client-go.
const (
	maxReleaseName = 53
	maxNamespace   = content.DNS1123LabelMaxLength
)

var invalidName = Rule{
	ID:      "invalid-name",
	Default: release.Error,
	Title:   "A new or changed release name or namespace is one that Helm or Kubernetes rejects.",
	judge:   judgeName,
}

func judgeName(change *release.Change) *match {
	after := change.After
	if after == nil {
		return nil
	}
	touched := change.Differs
	if change.Before == nil {
		touched = release.IdentityFields
	}
	field, reason := invalidField(after, touched)
	newlyRefused := after.Refused != "" && (touched.Has(release.IdentityFields) || change.Before.Refused == "")
	if reason == "" && !newlyRefused {
		return nil
	}
	m := &match{fields: field, effect: release.Effect{
		Outcome: release.Fails,
		Detail:  "The install fails.",
		Remedy:  fmt.Sprintf("Use lower-case letters, digits and hyphens: at most %d for a release name, and %d for a namespace.", maxReleaseName, maxNamespace),
	}}
	if reason != "" {
		m.summary = fmt.Sprintf("The %s %q of %s is not valid: %s.", field, after.Get(field), after.Owner, reason)
	} else {
		m.fields = cmp.Or(touched&nameFields, nameFields)
		m.summary = fmt.Sprintf("%s cannot be applied.", after.Owner)
		m.effect.Remedy = "Give the release a namespace and a name, or restore the line."
	}
	if move := change.Move; move != nil {
		m.effect.Assumes, m.effect.Harmless, m.effect.Related = move.Assumes, move.Harmless, move.Related
		m.effect.Cause = move.Cause
		if after.Refused == "" && move.Outcome == release.Reinstalled && !move.InstallsFirst && !move.ByPrune {
			m.effect.Outcome, m.effect.Pruned, m.effect.ToKeep = release.Missing, move.Pruned, move.ToKeep
			m.effect.Detail = "The old release is uninstalled first, and then the install fails."
		}
	}
	if after.Refused != "" {
		m.effect.Detail = "No release is touched: " + after.Refused + "."
	}
	return m
}

// nameFields are the fields that hold a name which can be invalid.
const nameFields = release.Namespace | release.Name | release.StorageNamespace

// invalidField returns the first touched field whose known value is rejected, and why.
func invalidField(r *release.Release, touched release.Field) (release.Field, string) {
	// A default name inherits a bad namespace, so the namespace is looked at first.
	for _, field := range (touched & nameFields).Each() {
		text, known := r.Get(field).Text()
		switch {
		case !known || text == "":
		case field == release.Name:
			if len(text) > maxReleaseName || len(content.IsDNS1123Subdomain(text)) > 0 {
				return field, fmt.Sprintf("Helm takes lower-case DNS labels joined by dots, %d characters at most", maxReleaseName)
			}
		case len(content.IsDNS1123Label(text)) > 0:
			return field, fmt.Sprintf("Kubernetes takes one lower-case DNS label, %d characters at most", maxNamespace)
		}
	}
	return 0, ""
}
