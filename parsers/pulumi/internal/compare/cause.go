package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// causes finds the edited line behind each field. A preview's inputs have no
// lines, but for those that come from a stack file.
func (s *Stack) causes(change *release.Change, p pair.Pair[*end]) map[release.Field]release.Location {
	now := p.After.State
	old := &plan.State{}
	if p.Before != nil {
		old = p.Before.State
	}
	var causes map[release.Field]release.Location
	add := func(field release.Field, before, after []plan.Input) {
		at := s.cause(before, after)
		if at.Path == "" {
			return
		}
		if causes == nil {
			causes = map[release.Field]release.Location{}
		}
		causes[field] = at
	}
	add(release.Name, []plan.Input{old.Name}, []plan.Input{now.Name})
	add(release.Namespace, []plan.Input{old.Namespace}, []plan.Input{now.Namespace})
	was, is := s.provider(old, true), s.provider(now, false)
	touched := change.Differs | change.Unresolved
	if was == nil || is == nil || !touched.Has(release.Cluster|release.StorageDriver) || s.Previewed && p.After.step.Op == plan.Replace {
		return causes
	}
	before, after := []plan.Input{old.ProviderChoice}, []plan.Input{now.ProviderChoice}
	if sameProvider(old, now) {
		before, after = nil, nil
	}
	add(release.Cluster, append(before, was.Inputs()...), append(after, is.Inputs()...))
	add(release.StorageDriver, append(before, was.Driver), append(after, is.Driver))
	return causes
}

// cause returns the first edited line that feeds a changed input, or else the
// place where such a line was deleted, or else where the input is written.
func (s *Stack) cause(before, after []plan.Input) release.Location {
	var was, is []release.Location
	for i := range after {
		if len(after) == 1 || before[i].Value != after[i].Value {
			was, is = append(was, before[i].From...), append(is, after[i].From...)
		}
	}
	if i := slices.IndexFunc(is, s.Delta.Edited); i >= 0 {
		return is[i]
	}
	if i := slices.IndexFunc(was, s.Delta.Dropped); i >= 0 {
		return s.Delta.InHead(was[i])
	}
	if len(is) > 0 {
		return is[len(is)-1]
	}
	return release.Location{}
}

// gone returns where a resource that head lacks was declared.
func (s *Stack) gone(old *plan.State) release.Location {
	if s.Previewed {
		return old.Declared
	}
	return s.Delta.InHead(old.Declared)
}

// related points at a resource that is the cause of a release's fate.
func (s *Stack) related(step *plan.Step, label string) []release.Related {
	at := step.Subject().Declared
	if step.New == nil {
		at = s.gone(step.Old)
	}
	if at.Line == 0 {
		return nil
	}
	return []release.Related{{Location: at, Label: label}}
}
