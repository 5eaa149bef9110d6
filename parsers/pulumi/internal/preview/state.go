package preview

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// states converts both sides of a step. Either may be nil.
func (b *builder) states(w *wireStep) (old, now *plan.State) {
	old, now = newState(w, w.OldState), newState(w, w.NewState)
	before, after := cmp.Or(old, &plan.State{}), cmp.Or(now, &plan.State{})
	oldWire, newWire := cmp.Or(w.OldState, w.NewState), cmp.Or(w.NewState, w.OldState)
	switch w.URN.Type() {
	case plan.ProviderType:
		oldInputs, newInputs := oldWire.Inputs.ofProvider(), newWire.Inputs.ofProvider()
		side := func(index int) *plan.Settings {
			settings := b.settings(func(path ...string) plan.Input {
				return w.resolveSecrets(path[0], "", oldInputs.get(path...), newInputs.get(path...))[index]
			})
			return &settings
		}
		before.Settings, after.Settings, after.Needs = side(0), side(1), newWire.Dependencies
	case plan.NamespaceType:
		before.Name, after.Name = b.inputPair(w, "metadata.name", oldWire.ID, member(oldWire.Inputs.Metadata, "name"), member(newWire.Inputs.Metadata, "name"))
	case plan.ClaimType, plan.CRDType:
		namespace, name := plan.SplitID(oldWire.ID)
		metadata := func(key, fromID string) (plan.Input, plan.Input) {
			return b.inputPair(w, "metadata."+key, fromID, member(oldWire.Inputs.Metadata, key), member(newWire.Inputs.Metadata, key))
		}
		before.Name, after.Name = metadata("name", name)
		if w.URN.Type() == plan.ClaimType {
			before.Namespace, after.Namespace = metadata("namespace", namespace)
			before.ReadSpec(func(path ...string) plan.Input { return member(oldWire.Inputs.Spec, path...) })
			after.ReadSpec(func(path ...string) plan.Input { return member(newWire.Inputs.Spec, path...) })
		}
		for _, side := range []*plan.State{before, after} {
			side.Name.Generated = side.URN.Generates(side.Name.Value.String())
		}
	default:
		// The id holds both parts in the clear, even where they are secret.
		namespace, name := plan.SplitID(oldWire.ID)
		before.Name, after.Name = b.inputPair(w, "name", name, decode(oldWire.Inputs.Name), decode(newWire.Inputs.Name))
		before.Namespace, after.Namespace = b.inputPair(w, "namespace", namespace, decode(oldWire.Inputs.Namespace), decode(newWire.Inputs.Namespace))
		before.Chart, after.Chart = b.inputPair(w, "chart", "", decode(oldWire.Inputs.Chart), decode(newWire.Inputs.Chart))
		before.Values, after.Values = digest(oldWire.Inputs.Values), digest(newWire.Inputs.Values)
		before.Install = install(oldWire.Outputs.ResourceNames, before)
		after.Install = goalInstall(w.listedGoal(), after)
		before.Helm, after.Helm, before.Needs = w.helm(oldWire), w.helm(newWire), oldWire.neededData()
		markGenerated(w, before, after)
	}
	return old, now
}

func newState(step *wireStep, w *wireState) *plan.State {
	if w == nil {
		return nil
	}
	if w.URN.Type() != step.URN.Type() {
		w.URN = step.URN
	}
	return &plan.State{
		URN:              w.URN,
		Provider:         providerURN(cmp.Or(w.Provider, step.Provider)),
		Protect:          w.Protect,
		Retain:           w.RetainOnDelete,
		ReplaceOnChanges: w.ReplaceOnChanges,
		ImportID:         w.ImportID,
		Positions:        w.positions(),
	}
}

func (w *wireState) positions() []string {
	var positions []string
	if w.SourcePosition != "" {
		positions = []string{w.SourcePosition}
	}
	for _, frame := range w.StackTrace {
		if frame.SourcePosition != "" && frame.SourcePosition != w.SourcePosition {
			positions = append(positions, frame.SourcePosition)
		}
	}
	return positions
}

// neededData returns the claims and CRDs among a resource's dependencies.
func (w *wireState) neededData() []plan.URN {
	var urns []plan.URN
	for _, urn := range w.Dependencies {
		if kind := urn.Type(); kind == plan.ClaimType || kind == plan.CRDType {
			urns = append(urns, urn)
		}
	}
	return urns
}

// inputPair returns the old and new value of an input, whose old text the id may give.
func (b *builder) inputPair(w *wireStep, key, fromID string, old, now plan.Input) (plan.Input, plan.Input) {
	if !old.Set && fromID != "" && fromID != unknownMark {
		old = plan.Text(fromID)
	}
	sides := w.resolveSecrets(key, fromID, old, now)
	if text, known := sides[0].Value.Text(); known && sides[0].Secret && text != "" {
		b.secrets[text] = true
	}
	return sides[0], sides[1]
}

// resolveSecrets gives values to masked secrets, which a preview prints all alike.
// The two values are equal unless the step's diff names the input.
func (w *wireStep) resolveSecrets(key, oldText string, old, now plan.Input) [2]plan.Input {
	masked := func(in plan.Input) bool { return in.Secret && in.Value == release.Value{} }
	var difference release.Value
	if w.changes(key) {
		difference = release.Known("\x01")
	}
	switch {
	case !masked(old):
	case oldText != "":
		old.Value = release.Known(oldText)
	case now.Set && !masked(now) && !now.Pending:
		old.Value = release.Join(now.Value, difference)
	default:
		old.Value = release.Unknown(key + " of " + string(w.URN))
	}
	if masked(now) {
		now.Value = release.Join(old.Value, difference)
	}
	if old.Value == now.Value {
		old.Secret = old.Secret || now.Secret
		now.Secret = old.Secret
	}
	return [2]plan.Input{old, now}
}

// changes reports whether the step's diff names an input.
func (w *wireStep) changes(key string) bool {
	if _, ok := w.DetailedDiff[key]; ok {
		return true
	}
	return slices.Contains(slices.Concat(w.DiffReasons, w.Diffs, w.ReplaceReasons, w.Keys), key)
}

// markGenerated finds the names with a random suffix. Pulumi makes another for each
// replacement, and again for the real run, so a new one is no change of name.
func markGenerated(w *wireStep, old, now *plan.State) {
	old.Name.Generated = old.URN.Generates(old.Name.Value.String())
	if !now.URN.Generates(now.Name.Value.String()) || w.changes("name") {
		return
	}
	if w.OldState != nil && old.Name.Value == now.Name.Value {
		now.Name.Generated = true
	} else {
		now.Name = plan.GeneratedName(now.URN.Name())
	}
}

func digest(values value) string {
	if values.Kind() != '{' || len(values) <= len("{}") ||
		bytes.Contains(values, []byte(secretMark)) || bytes.Contains(values, []byte(unknownMark)) {
		return ""
	}
	return plan.Digest(string(values))
}

// install lists a release's objects, which the provider records as
// {"Kind.group/apiVersion": ["namespace/name"]}, the namespace being optional.
func install(resourceNames value, of *plan.State) *release.Install {
	var groups map[string][]string
	if json.Unmarshal(resourceNames, &groups, lenient) != nil || len(groups) == 0 {
		return &release.Install{Unknown: []string{"the release's objects, which the preview does not list"}}
	}
	var objects []release.Object
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		kind := group[:strings.IndexAny(group+"/", "./")]
		for _, entry := range groups[group] {
			namespace, name := plan.SplitID(entry)
			if kube.ClusterScoped(kind) {
				namespace = ""
			} else if namespace == "" {
				namespace = of.Namespace.Shown().String()
			}
			objects = append(objects, release.Object{Kind: kind, Namespace: redactIdentity(namespace, of), Name: redactIdentity(name, of)})
		}
	}
	return &release.Install{Objects: objects}
}

// listedGoal returns the resourceNames that an update leads to, which most providers do not show.
func (w *wireStep) listedGoal() value {
	switch {
	case w.Op != "update":
		return nil
	case w.NewState.Inputs.ResourceNames.Kind() == '{':
		return w.NewState.Inputs.ResourceNames
	default:
		return w.NewState.Outputs.ResourceNames
	}
}

// goalInstall is install for a new state, and nil where that lists nothing.
func goalInstall(resourceNames value, of *plan.State) *release.Install {
	if listed := install(resourceNames, of); listed.Objects != nil {
		return listed
	}
	return nil
}

func redactIdentity(text string, of *plan.State) string {
	for _, part := range []plan.Input{of.Namespace, of.Name} {
		if secret, known := part.Value.Text(); part.Secret && known && secret != "" && text != release.Redacted {
			text = strings.ReplaceAll(text, secret, release.Redacted)
		}
	}
	return text
}
