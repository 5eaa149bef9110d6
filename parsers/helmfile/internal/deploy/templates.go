package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
)

// maxTemplates bounds those of one release, which may inherit each other many times over.
const maxTemplates = 1_000

// inheriting mirrors releaseWithInheritedTemplate. The later template wins, and last the release.
func (e *Entry) inheriting(own *render.Value, defaults []*render.Value, chain []string) (merged *render.Value, _ *source.Error) {
	inherits := own.List("inherit")
	defaults = slices.DeleteFunc(slices.Clone(defaults), func(name *render.Value) bool {
		return slices.ContainsFunc(inherits, func(item *render.Value) bool { return item.String("template") == name.String() })
	})
	for _, item := range slices.Concat(defaults, inherits) {
		name := cmp.Or(item.Get("template"), item)
		template := e.State.spec.Get("templates", name.String())
		switch {
		case name.String() == "":
			continue
		case template == nil:
			return nil, source.NewError(name.At, fmt.Errorf("a release inherits the template %s, which does not exist", token.Show(name.String())))
		case slices.Contains(chain, name.String()):
			return nil, source.NewError(name.At, fmt.Errorf("the template %s inherits itself", name.String()))
		case len(e.Templates) >= 2*maxTemplates:
			return nil, source.NewError(name.At, source.Limit("a release inherits more than the limit of %d templates", maxTemplates))
		}
		e.Templates = append(e.Templates, name, template)
		inherited, err := e.inheriting(template, nil, append(slices.Clip(chain), name.String()))
		if err != nil {
			return nil, err
		}
		for _, key := range item.List("except") {
			inherited = inherited.With(key.String(), nil)
		}
		merged = inheritMerge.Of(merged, inherited)
	}
	return inheritMerge.Of(merged, own).With("inherit", nil), nil
}

// templatedKeys are those that decide a release's identity or its chart, and that are templates of their own.
var templatedKeys = []string{"name", "namespace", "chart", "version", "installedTemplate", "conditionTemplate"}

// rendered runs the templates of a release until they give what they have seen.
func (l *loader) rendered(written *render.Value, context *render.Context) (*render.Value, *source.Error) {
	const rounds = 6
	previous := written
	for range rounds {
		spec, changed := written, false
		var failure *source.Error
		run := func(scalar, was *render.Value) *render.Value {
			if context.Release == nil && strings.Contains(scalar.String(), "{{") {
				context.Release = releaseData(previous)
			}
			result, err := l.RenderScalar(scalar, context)
			failure, changed = cmp.Or(failure, err), changed || result.String() != was.String()
			return result
		}
		context.Release = nil
		for _, key := range templatedKeys {
			if result := run(written.Get(key), previous.Get(key)); result != written.Get(key) {
				spec = spec.With(key, result)
			}
		}
		for key, label := range written.Get("labels").Entries() {
			if result := run(label, previous.Get("labels", key)); result != label {
				spec = spec.With("labels", spec.Get("labels").With(key, result))
			}
		}
		if failure != nil || !changed {
			return spec, failure
		}
		previous = spec
	}
	return nil, source.NewError(written.At, errors.New("the templates of a release refer to each other without end"))
}

// releaseData is what a template sees as .Release.
func releaseData(spec *render.Value) (data *render.Value) {
	for field, key := range map[string]string{"Name": "name", "Namespace": "namespace", "Chart": "chart", "ChartVersion": "version", "KubeContext": "kubeContext"} {
		data = data.With(field, cmp.Or(spec.Get(key), &render.Value{}).WithText(spec.String(key)))
	}
	return data.With("Labels", spec.Get("labels").AsMapping())
}
