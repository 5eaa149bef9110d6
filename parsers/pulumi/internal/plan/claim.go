package plan

import "github.com/helmguard/helmguard/release"

// FixedSpec are the fields of a claim's spec for which the provider replaces it.
var FixedSpec = []string{"accessModes", "selector", "storageClassName", "volumeName"}

// ReadSpec reads a claim's spec, whose fields get finds by their path.
func (s *State) ReadSpec(get func(path ...string) Input) {
	s.Size, _ = get("resources", "requests", "storage").Plain()
	for _, field := range FixedSpec {
		s.Spec = append(s.Spec, get(field))
	}
}

// Fixed returns the inputs of a plain object that cannot change in place.
func (s *State) Fixed() []Input { return append([]Input{s.Name, s.Namespace}, s.Spec...) }

// RelateFixed tells whether the provider replaces a plain object for its inputs.
// It does even for a new field that only spells out what the cluster has filled in.
func RelateFixed(old, now *State) release.Relation {
	result, after := release.Same, now.Fixed()
	for i, before := range old.Fixed() {
		switch relation := Relate(before, after[i]); {
		case relation == release.Different || before.Set != after[i].Set && !after[i].Pending:
			return release.Different
		case relation == release.Unresolved:
			result = relation
		}
	}
	return result
}
