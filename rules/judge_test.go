package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

const (
	note    = release.Note
	warning = release.Warning
	failure = release.Error
)

type severities = map[string]release.Severity

func off(ids ...string) rules.Settings {
	settings := rules.Settings{Off: map[string]bool{}}
	for _, id := range ids {
		settings.Off[id] = true
	}
	return settings
}

func at(path string) release.Location { return release.Location{Path: path, Line: 1} }

// newRelease gives the named fields the value "new", and the others "old".
func newRelease(changed release.Field, declared string) *release.Release {
	value := func(field release.Field) release.Value {
		if changed.Has(field) {
			return release.Known("new")
		}
		return release.Known("old")
	}
	return &release.Release{
		Identity: release.Identity{
			Cluster: value(release.Cluster), Namespace: value(release.Namespace), Name: value(release.Name),
			StorageNamespace: value(release.StorageNamespace), StorageDriver: value(release.StorageDriver),
		},
		Chart: value(release.Chart), Owner: value(release.Owner).String(), Tool: release.Flux, Declared: at(declared),
	}
}

// change completes facts with the releases that they need.
func change(c release.Change) *release.Change {
	if c.Before == nil {
		c.Before = newRelease(0, "base.yaml")
	}
	if c.After == nil && c.Removal == nil {
		c.After = newRelease(c.Differs, "head.yaml")
	}
	return &c
}

func effect() *release.Effect { return &release.Effect{Outcome: release.Reinstalled} }

func moves(fields release.Field, e release.Effect) *release.Change {
	return change(release.Change{Differs: fields, Move: &e})
}

func removes(e release.Effect) *release.Change { return change(release.Change{Removal: &e}) }

func named(name string) *release.Release {
	r := newRelease(0, "head.yaml")
	r.Name = release.Known(name)
	return r
}

// Every fact holds at first. Taking away the one that is reported must bring the next rule.
func TestRuleOrder(t *testing.T) {
	c := change(release.Change{
		Differs: release.IdentityFields, Converted: true, Move: effect(), Doubt: effect(), Handover: effect(), ChartSwap: effect(), DataLoss: effect(), Rejection: effect(), Detachment: effect(), Renaming: effect(), BadImport: effect(),
		ClusterLoss: effect(), NamespaceLoss: effect(), Collision: effect(), Replacement: effect(), StorageMissing: effect(),
	})
	c.After.Name, c.Removal = release.Known("Invalid"), effect()
	for i, row := range []struct {
		rule   string
		remove func()
	}{
		{"invalid-name", func() { c.After.Name = release.Known("new") }},
		{"import-mismatch", func() { c.BadImport = nil }},
		{"operator-migration", func() { c.Converted = false }},
		{"cluster-changed", func() { c.Differs &^= release.Cluster }},
		{"namespace-changed", func() { c.Differs &^= release.Namespace }},
		{"release-name-changed", func() { c.Differs &^= release.Name }},
		{"storage-namespace-changed", func() { c.Differs &^= release.StorageNamespace }},
		{"storage-driver-changed", func() { c.Differs &^= release.StorageDriver }},
		{"owner-changed", func() { c.Handover = nil }},
		{"cluster-replaced", func() { c.ClusterLoss = nil }},
		{"namespace-deleted", func() { c.NamespaceLoss = nil }},
		{"release-collision", func() { c.Collision = nil }},
		{"chart-changed", func() { c.ChartSwap = nil }},
		{"data-deleted", func() { c.DataLoss = nil }},
		{"upgrade-rejected", func() { c.Rejection = nil }},
		{"release-replaced", func() { c.Replacement = nil }},
		{"data-detached", func() { c.Detachment = nil }},
		{"resources-renamed", func() { c.Renaming = nil }},
		{"remote-storage-namespace", func() { c.StorageMissing = nil }},
		{"unresolved-identity", func() { c.Doubt = nil }},
		{"release-removed", func() { c.Removal = nil }},
	} {
		listed := rules.All()[i]
		if got, _ := (rules.Settings{}).Judge(c); got.Rule != row.rule || listed.ID != row.rule || got.Severity != listed.Default {
			t.Fatalf("got %s %s where All lists %s %s, want %s", got.Severity, got.Rule, listed.Default, listed.ID, row.rule)
		}
		row.remove()
	}
	if got, applies := (rules.Settings{}).Judge(c); applies {
		t.Errorf("a change without facts gives %s", got.Rule)
	}
}

func TestSeverity(t *testing.T) {
	const move, removal = "namespace-changed", "release-removed"
	set := func(id string, severity release.Severity) rules.Settings {
		return rules.Settings{Severities: severities{id: severity}}
	}
	protected := rules.Settings{Protected: func(r *release.Release) bool { return r.Declared.Path == "base.yaml" }}
	lowered := rules.Settings{Protected: protected.Protected, Severities: severities{removal: warning}}
	var (
		plain    = release.Effect{}
		assumes  = release.Effect{Assumes: "it is one cluster"}
		policy   = release.Effect{Policy: "replaceOnChanges"}
		harmless = release.Effect{Harmless: true}
		fails    = release.Effect{Outcome: release.Fails}
	)
	for name, test := range map[string]struct {
		settings rules.Settings
		change   *release.Change
		want     release.Severity
		native   bool
	}{
		"default":                       {change: moves(release.Namespace, plain), want: failure},
		"assumption":                    {change: moves(release.Namespace, assumes), want: warning},
		"policy":                        {change: moves(release.Namespace, policy), want: note, native: true},
		"harmless":                      {change: moves(release.Namespace, harmless), want: note},
		"lowered":                       {settings: set(move, warning), change: moves(release.Namespace, plain), want: warning},
		"lowered below an assumption":   {settings: set(move, note), change: moves(release.Namespace, assumes), want: note},
		"the default keeps the cap":     {settings: set(move, failure), change: moves(release.Namespace, assumes), want: warning},
		"another rule is set":           {settings: set(removal, warning), change: moves(release.Namespace, plain), want: failure},
		"removal":                       {change: removes(plain), want: note},
		"removal that orphans":          {change: removes(release.Effect{Outcome: release.Orphaned}), want: warning},
		"removal that is assumed":       {change: removes(assumes), want: warning},
		"removal that fails":            {change: removes(fails), want: failure},
		"raised":                        {settings: set(removal, failure), change: removes(plain), want: failure},
		"raised above an assumption":    {settings: set(removal, failure), change: removes(assumes), want: failure},
		"raising lowers nothing":        {settings: set(removal, warning), change: removes(fails), want: failure},
		"raised with a policy":          {settings: set(removal, failure), change: removes(policy), want: note, native: true},
		"raised and harmless":           {settings: set(removal, failure), change: removes(harmless), want: note},
		"protected":                     {settings: protected, change: removes(plain), want: failure},
		"protected and configured":      {settings: lowered, change: removes(plain), want: failure},
		"protected with a policy":       {settings: protected, change: removes(policy), want: failure},
		"protected and harmless":        {settings: protected, change: removes(harmless), want: note},
		"protection is of removal only": {settings: protected, change: moves(release.Namespace, assumes), want: warning},
		"replacement":                   {change: change(release.Change{Replacement: &plain}), want: warning},
		"replacement that fails":        {change: change(release.Change{Replacement: &fails}), want: failure},
	} {
		got, _ := test.settings.Judge(test.change)
		if native := got.Policy != nil && got.Policy.Kind == release.Native; got.Severity != test.want || native != test.native {
			t.Errorf("%s: got %s with policy %v, want %s with a native one %t", name, got.Severity, got.Policy, test.want, test.native)
		}
	}
}

func TestJudgeAll(t *testing.T) {
	harmless := &release.Effect{Harmless: true}
	refused := named("new")
	refused.Refused = "the API server refuses it"
	both := release.Namespace | release.Name
	for name, test := range map[string]struct {
		settings rules.Settings
		change   release.Change
		want     string
	}{
		"no fact":                   {},
		"one finding for a move":    {change: release.Change{Differs: both, Move: effect()}, want: "namespace-changed"},
		"off hides the whole move":  {off("namespace-changed"), release.Change{Differs: both, Move: effect()}, ""},
		"off for a later field":     {off("release-name-changed"), release.Change{Differs: both, Move: effect()}, "namespace-changed"},
		"off hides no other fact":   {off("namespace-changed"), release.Change{Differs: both, Move: effect(), Handover: effect()}, "owner-changed"},
		"harmless gives way":        {change: release.Change{Differs: both, Move: harmless, ChartSwap: effect()}, want: "chart-changed"},
		"the first of two harmless": {change: release.Change{Differs: both, Move: harmless, ChartSwap: harmless}, want: "namespace-changed"},
		"an invalid name repaired":  {change: release.Change{Before: named("Invalid"), Differs: release.Name, Move: effect()}},
		"collision alone":           {change: release.Change{Collision: effect()}, want: "release-collision"},
		"collision behind a move": {
			change: release.Change{Differs: both, Move: effect(), Collision: effect()}, want: "namespace-changed, release-collision without Before",
		},
		"collision that is off": {off("release-collision"), release.Change{Differs: both, Move: effect(), Collision: effect()}, "namespace-changed"},
		"collision of a release that is refused": {
			change: release.Change{After: refused, Differs: release.Name, Move: effect(), Collision: effect()}, want: "invalid-name",
		},
	} {
		var got []string
		for _, f := range test.settings.JudgeAll(change(test.change)) {
			if f.Before == nil {
				f.Rule += " without Before"
			}
			got = append(got, f.Rule)
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestLocation(t *testing.T) {
	causes := map[release.Field]release.Location{release.Namespace: at("namespace.yaml"), release.Name: at("name.yaml")}
	for name, test := range map[string]struct {
		change release.Change
		want   string
	}{
		"the fact's cause":        {release.Change{Differs: release.Name, Causes: causes, Move: &release.Effect{Cause: at("fact.yaml")}}, "fact.yaml"},
		"the field's cause":       {release.Change{Differs: release.Name, Causes: causes, Move: effect()}, "name.yaml"},
		"the first field's cause": {release.Change{Differs: release.IdentityFields, Converted: true, Causes: causes, Move: effect()}, "namespace.yaml"},
		"no other field's cause":  {release.Change{Differs: release.Cluster | release.Name, Causes: causes, Move: effect()}, "head.yaml"},
		"a collision's name":      {release.Change{Causes: causes, Collision: effect()}, "name.yaml"},
		"a removed release":       {release.Change{Removal: effect()}, "base.yaml"},
	} {
		if got, _ := (rules.Settings{}).Judge(change(test.change)); got.Location != at(test.want) {
			t.Errorf("%s: got %s, want %s", name, got.Location, test.want)
		}
	}
}

func TestMessage(t *testing.T) {
	fromDefaults := moves(release.StorageDriver|release.Chart, release.Effect{})
	fromDefaults.Before.StorageDriver, fromDefaults.Before.Chart = release.Value{}, release.Value{}
	secret := moves(release.Name, release.Effect{})
	secret.Before.Name, secret.After.Name = release.Secret(secret.Before.Name), release.Secret(secret.After.Name)
	acrossRoots := moves(release.Name|release.Owner, release.Effect{})
	acrossRoots.After.Owner, acrossRoots.Before.Root, acrossRoots.After.Root = acrossRoots.Before.Owner, "east", "west"
	for want, c := range map[string]*release.Change{
		"Release old/old is renamed from old to new. Also changed: root from east to west.":            acrossRoots,
		"Release old/[secret] is renamed from [secret] to another value that is shown alike.":          secret,
		"Release old/old moves from namespace old to new.":                                             moves(release.Namespace|release.StorageNamespace, release.Effect{}),
		"Release old/old is renamed from old to new. Also changed: storage namespace from old to new.": moves(release.Name|release.StorageNamespace, release.Effect{}),
		"Release old/old is no longer declared. It goes. This assumes that it is one cluster.":         removes(release.Effect{Detail: "It goes.", Assumes: "it is one cluster"}),

		"The Helm record of release old/old moves from storage driver secret to new. Also changed: chart from none to new.": fromDefaults,
	} {
		if got, _ := (rules.Settings{}).Judge(c); got.Message() != want {
			t.Errorf("got %q, want %q", got.Message(), want)
		}
	}
}

func TestDeletedWith(t *testing.T) {
	for want, facts := range map[release.Field]release.Change{
		release.Cluster: {ClusterLoss: effect()}, release.Namespace: {NamespaceLoss: effect()}, 0: {Removal: effect()},
	} {
		if got, _ := (rules.Settings{}).Judge(change(facts)); got.Effect.DeletedWith != want || facts.Effects()[0].DeletedWith != 0 {
			t.Errorf("%s: got %q, want %q on the finding alone", got.Rule, got.Effect.DeletedWith, want)
		}
	}
}

func TestProblems(t *testing.T) {
	problem := release.Problem{Tool: release.Flux, Owner: "apps", Message: "It breaks.", Remedy: "Mend it.", Location: at("a.yaml")}
	unread := func(s rules.Settings, p release.Problem) (release.Finding, bool) {
		return s.Unread(release.Unread{Tool: p.Tool, Owner: p.Owner, Edit: "a.yaml", Reason: "It is remote.", Remedy: p.Remedy, Location: p.Location})
	}
	for rule, test := range map[string]struct {
		judge func(rules.Settings, release.Problem) (release.Finding, bool)
		want  string
	}{
		"render-failed":          {rules.Settings.Failed, "error fails It breaks."},
		"unresolved-identity":    {rules.Settings.Blind, "warning unknown It breaks."},
		"unused-acknowledgement": {rules.Settings.Unused, "warning none It breaks."},
		"unread-change":          {unread, "note unknown Not checked: a.yaml. It is remote."},
	} {
		f, applies := test.judge(rules.Settings{}, problem)
		if got := fmt.Sprintf("%s %s %s", f.Severity, f.Outcome, f.Message()); !applies || f.Rule != rule || got != test.want {
			t.Errorf("%s: got %s %q, want %q", rule, f.Rule, got, test.want)
		}
		if f.Tool != problem.Tool || f.Owner != problem.Owner || f.Remedy != problem.Remedy || f.Location != problem.Location {
			t.Errorf("%s: %+v has lost a part of the problem", rule, f)
		}
		for _, severity := range []release.Severity{note, warning, failure} {
			if f, _ := test.judge(rules.Settings{Severities: severities{rule: severity}}, problem); f.Severity != severity {
				t.Errorf("%s is set to %s, and gives %s", rule, severity, f.Severity)
			}
		}
		if _, applies := test.judge(off(rule), problem); applies {
			t.Errorf("%s is off, and applies", rule)
		}
	}
	problem.NoRelease = true
	if f, _ := (rules.Settings{}).Failed(problem); f.Severity != note {
		t.Errorf("a failure without a release gives %s", f.Severity)
	}
}

func TestLookup(t *testing.T) {
	var ids []string
	for _, rule := range rules.All() {
		if found, ok := rules.Lookup(rule.ID); !ok || found.Title == "" || found.Help == "" || slices.Contains(ids, rule.ID) {
			t.Errorf("%s is not found, lacks a text, or is listed twice", rule.ID)
		}
		ids = append(ids, rule.ID)
	}
	if _, ok := rules.Lookup("none"); ok {
		t.Error("an unknown id is found")
	}
}
