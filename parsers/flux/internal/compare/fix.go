package compare

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamledit"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// pin returns the fix that writes out the defaults which a change has shifted.
// There is none where the author set or deleted the field, as that would only
// undo the edit, or where the old object uninstalls the release regardless.
func (d *clusterDiff) pin(ch *change) []release.Fix {
	before, after := ch.before, ch.after
	harmless := ch.Converted || before.Ref == after.Ref || before.Suspended()
	if !harmless || after.IsOperator() || ch.Unresolved != 0 || ch.Differs.Has(release.Cluster|release.StorageDriver) {
		return nil
	}
	fields := ch.Differs
	if fields.Has(release.Namespace) && after.Spec().Text("releaseName") == "" {
		// targetNamespace puts a prefix on the default name.
		fields |= release.Name
	}
	var settings []yamledit.Setting
	var words []string
	for _, pinned := range []struct {
		field release.Field
		key   string
	}{{release.Name, "releaseName"}, {release.Namespace, "targetNamespace"}, {release.StorageNamespace, "storageNamespace"}} {
		if !fields.Has(pinned.field) {
			continue
		}
		old, known := before.Value(pinned.field).Text()
		if !known || after.Spec().Get(pinned.key).Node != nil || before.Spec().Get(pinned.key).Exists() && !ch.Converted {
			return nil
		}
		settings, words = append(settings, yamledit.Setting{Path: []string{pinned.key}, Value: old}), append(words, pinned.key+" to "+old)
	}
	return d.setFields(after, "pin "+strings.Join(words, " and "), settings...)
}

// setFields returns the fix that adds fields to a release's own document, in its style.
func (d *clusterDiff) setFields(r *deploy.Release, description string, settings ...yamledit.Setting) []release.Fix {
	if r.Doc == nil || !kinds.Of(r.Doc.Meta).IsRelease() || r.Doc.Get("sops").Exists() || source.IsFetched(r.Path) {
		return nil
	}
	key, spec := r.Doc.Entry("spec")
	return yamledit.Add(description, r.Path, d.causes.File(r.Path).Head, key, spec, settings...)
}
