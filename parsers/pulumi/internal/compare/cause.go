package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// causes finds the edited line behind each field. A preview's inputs have no
// lines, but for those that come from a stack file.
func (s *stackDiff) causes(change *release.Change, p pair.Pair[*releaseState]) map[release.Field]release.Location {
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
	oldProvider, newProvider := s.provider(old, true), s.provider(now, false)
	replacedInPreview := s.previewed && p.After.step.Op == plan.Replace
	if oldProvider == nil || newProvider == nil || !touchesProvider(change) || replacedInPreview {
		return causes
	}
	before, after := []plan.Input{old.ProviderChoice}, []plan.Input{now.ProviderChoice}
	if sameProvider(old, now) {
		before, after = nil, nil
	}
	add(release.Cluster, append(before, oldProvider.Inputs()...), append(after, newProvider.Inputs()...))
	if cluster := s.Others[s.replacedCluster(now.Provider)]; cluster.Op == plan.Replace {
		add(release.Cluster, []plan.Input{cluster.Edit.Old}, []plan.Input{cluster.Edit.New})
	}
	add(release.StorageDriver, append(before, oldProvider.Driver), append(after, newProvider.Driver))
	return causes
}

func touchesProvider(change *release.Change) bool {
	return (change.Differs | change.Unresolved).Has(release.Cluster | release.StorageDriver)
}

// cause returns the first edited line that feeds a changed input, or else the
// location where such a line was deleted, or else where the input is written.
func (s *stackDiff) cause(before, after []plan.Input) release.Location {
	var baseLines, headLines []release.Location
	for i := range after {
		if len(after) == 1 || before[i].Value != after[i].Value {
			baseLines, headLines = append(baseLines, before[i].From...), append(headLines, after[i].From...)
		}
	}
	if i := slices.IndexFunc(headLines, s.delta.Edited); i >= 0 {
		return headLines[i]
	}
	if i := slices.IndexFunc(baseLines, s.delta.Dropped); i >= 0 {
		return s.delta.InHead(baseLines[i])
	}
	if len(headLines) > 0 {
		return headLines[len(headLines)-1]
	}
	return release.Location{}
}

func (s *stackDiff) editCause(edit plan.Edit) release.Location {
	return s.cause([]plan.Input{edit.Old}, []plan.Input{edit.New})
}

// deletionLocation returns where a resource that head lacks was declared.
func (s *stackDiff) deletionLocation(old *plan.State) release.Location {
	if s.previewed {
		return old.Declared
	}
	return s.delta.InHead(old.Declared)
}

// related points at another resource that explains an effect.
func (s *stackDiff) related(step *plan.Step, label string) []release.Related {
	at := step.Subject().Declared
	if step.New == nil {
		at = s.deletionLocation(step.Old)
	}
	if at.Line == 0 {
		return nil
	}
	return []release.Related{{Location: at, Label: label}}
}
