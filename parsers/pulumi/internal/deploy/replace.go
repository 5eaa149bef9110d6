package deploy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
)

// replacement says whether `pulumi up` makes a resource of any type anew, as far as a table or its options tell.
type replacement struct {
	impact cloud.Impact
	plan.Edit
	// created is set where base does not have the resource.
	created bool
}

// replacementOf returns the zero replacement where there is no base. What fails here fails nothing else.
func (e *evaluator) replacementOf(r *resource) replacement {
	found, known := e.replacements[r]
	if known || e.base == nil || e.err != nil || !r.managed() {
		return found
	}
	// The entry ends a cycle of references.
	e.replacements[r] = found
	if old := e.former(r); old != nil {
		found = e.compareResources(old, r)
	} else if !e.option(r, "import").Set {
		declared := value{}.via(r.key.At()).Input
		found = replacement{cloud.Replaces, plan.Edit{What: r.name + " is new", New: declared}, true}
	}
	if err := cmp.Or(e.err, e.base.err); err != nil {
		found = replacement{impact: cloud.Unlisted, Edit: plan.Edit{What: fmt.Sprintf("%s cannot be evaluated: %s", r.name, err), New: value{}.via(err.At).Input}}
	}
	e.err, e.base.err, e.replacements[r] = nil, nil, found
	return found
}

// former returns what a resource was in base, or nil.
func (e *evaluator) former(r *resource) *resource {
	for _, local := range append([]string{e.urn(r).Local()}, e.aliases(r)...) {
		if old := e.base.byURN[local]; old != nil {
			return old
		}
	}
	if old := e.base.resources[r.key.Value]; old != nil && old.kind != r.kind && old.name == r.name && fullToken(old.kind) == fullToken(r.kind) {
		return old
	}
	return nil
}

func (e *evaluator) compareResources(old, now *resource) replacement {
	kind, before, after := now.bridgedType(), e.base.properties(old), e.properties(now)
	for _, ignored := range e.option(now, "ignoreChanges").texts() {
		after = after.keeping(before, splitPath(ignored))
	}
	properties := map[string]property{}
	property{}.collect(kind, after, properties)
	property{}.collect(kind, before, properties)
	keys := slices.Sorted(maps.Keys(properties))
	other := func(path string) (from, to string) {
		if i := slices.IndexFunc(keys, func(key string) bool { return properties[key].path == path }); i >= 0 {
			p := properties[keys[i]]
			return p.text(before.get(p.keys...)), p.text(after.get(p.keys...))
		}
		return "", ""
	}
	worst := e.triggered(old, now)
	for _, key := range keys {
		p := properties[key]
		found := e.compareProperty(now, p, before.get(p.keys...), after.get(p.keys...), cloud.Edit{Type: kind, Path: p.path, Other: other})
		if found.impact > worst.impact {
			worst = found
		}
	}
	for _, with := range e.replacedWith(now) {
		if found := e.replacementOf(with); found.impact > worst.impact && !found.created {
			worst = found
		}
	}
	return worst
}

func (e *evaluator) compareProperty(r *resource, p property, before, after value, edit cloud.Edit) replacement {
	found := replacement{Edit: editOf(fmt.Sprintf("%s of %s changes", strings.Join(p.keys, "."), r.name), before, after)}
	edit.From, edit.To = p.text(before), p.text(after)
	var origin replacement
	if !p.counts {
		origin = e.originOf(after)
	}
	changes := edit.From != edit.To || edit.To == cloud.Unknown && before.canonical() != after.canonical()
	switch {
	case changes && slices.ContainsFunc(e.option(r, "replaceOnChanges").texts(), func(path string) bool { return covers(path, p.keys) }):
		found.impact = cloud.Replaces
	case origin.impact != cloud.Keeps && (changes || !origin.created):
		edit.From, edit.To = before.canonical(), cloud.AfterApply
		found.impact, found.Edit = min(origin.impact, edit.Impact()), origin.Edit
	case !changes, p.path == "name" && !after.Set:
	case p.path == "name" && !before.Set:
		// It may spell out the name that Pulumi generated.
		found.impact = min(edit.Impact(), cloud.MayReplace)
	default:
		found.impact = edit.Impact()
	}
	return found
}

// covers reports whether a path of an option, in which * is any key, names a property or what holds it.
func covers(path string, keys []string) bool {
	written := splitPath(path)
	return len(written) <= len(keys) && slices.EqualFunc(written, keys[:len(written)], func(a, b string) bool { return a == b || a == "*" })
}

func editOf(what string, before, after value) plan.Edit {
	return plan.Edit{What: what, Old: plan.Input{From: before.origins()}, New: plan.Input{From: after.origins()}}
}

// originOf returns the likeliest replacement among the resources that compute a value.
func (e *evaluator) originOf(v value) (worst replacement) {
	for _, r := range v.dependencies() {
		if found := e.replacementOf(r); found.impact > worst.impact {
			worst = found
		}
	}
	return worst
}

// triggered mirrors shouldTriggerReplace of Pulumi 3.259: a trigger that is added or removed does not fire.
func (e *evaluator) triggered(old, now *resource) replacement {
	before, after := e.base.option(old, "replacementTrigger"), e.option(now, "replacementTrigger")
	if !before.Set || !after.Set {
		return replacement{}
	}
	if origin := e.originOf(after); origin.impact >= cloud.MayReplace || before.canonical() == after.canonical() {
		return replacement{impact: origin.impact, Edit: origin.Edit}
	}
	found := replacement{impact: cloud.Replaces, Edit: editOf("replacementTrigger of "+now.name+" changes", before, after)}
	if (property{}).text(list([]value{before, after})) == cloud.Unknown {
		found.impact = cloud.MayReplace
	}
	return found
}

// replacedWith returns the resources whose replacement replaces another, as in diff of Pulumi 3.259.
func (e *evaluator) replacedWith(r *resource) (others []*resource) {
	for _, named := range append(slices.Clip(e.option(r, "replaceWith").items), e.inherited(r, "deletedWith")) {
		if named.resource != nil {
			others = append(others, named.resource)
		}
	}
	return others
}
