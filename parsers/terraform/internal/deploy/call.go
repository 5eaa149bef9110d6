package deploy

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// Call is an instance of a module block.
type Call struct {
	Resource
	*eval.Callee
	// FeedsIdentity is set where an output that is not known is part of a release's identity.
	FeedsIdentity bool

	// UnlikelyHelm is set where the root names its providers, none is for a cluster, and
	// nothing about the call hints at one. [Snapshot.ReadInputs] sets the fields below, at once for any other unread call.
	UnlikelyHelm bool

	Inputs map[string]Field
	// NameInputs holds the parts of inputs that name a release or a namespace, by their dotted paths.
	NameInputs map[string]Field
	// Target is what the module's Helm provider reaches. GivenHelm is set where the call names that provider.
	Target    *Target
	Route     *value.Trace
	GivenHelm bool
	// Err is why the inputs could not be evaluated.
	Err *source.Error
}

// Matters reports whether the module may make releases, or feeds one by an output that is not known.
func (c *Call) Matters() bool { return c.FeedsIdentity || !catalog.Unrelated(c.Source) }

// Unread reports whether the module matters, and cannot be read.
func (c *Call) Unread() bool { return c.Module == nil && c.Matters() }

// Names reports whether an input of the call is a path that passes a test.
func (s *Snapshot) Names(call *Call, is func(path string) bool) bool {
	for _, input := range call.Inputs {
		if text, known := input.Text.Known(); known && strings.ContainsAny(text, "./") {
			if name, inTree := s.ev.InTree(text); inTree && is(name) {
				return true
			}
		}
	}
	return false
}

// markFeeding finds the calls whose outputs are part of a release's identity.
func (s *Snapshot) markFeeding() {
	for _, r := range s.Releases {
		for _, ref := range slices.Concat(r.Name.Trace.Refs(), r.Namespace.Trace.Refs(), r.Target.Trace().Refs()) {
			if call := s.Calls[ref.Address]; call != nil {
				call.FeedsIdentity = true
			}
		}
	}
}

// MakesReleases reports whether the call shows that an unread module makes releases.
func (c *Call) MakesReleases() bool { return c.GivenHelm || len(c.NameInputs) > 0 }

// mentionsCluster reports whether the name of a provider or an input does. Databases
// have clusters too, so that word counts only in front or after a service's name.
func mentionsCluster(name string) bool {
	name = strings.ToLower(name)
	words := []string{"helm", "chart", "k8s", "kube", "namespace", "release", "ks_cluster", "gke_cluster"}
	return strings.HasPrefix(name, "cluster") || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

// unlikelyHelm reports whether a module would have to bring a provider of its own to make a release.
func (s *Snapshot) unlikelyHelm(call *Call) bool {
	hinted := call.FeedsIdentity || len(s.versions) == 0 || s.MentionsHelm() || catalog.MentionsKubernetes(call.Source)
	for provider := range s.versions {
		hinted = hinted || mentionsCluster(provider)
	}
	for name, argument := range call.Instance.Block.Body.Attributes {
		hinted = hinted || mentionsCluster(name)
		_ = hclsyntax.VisitAll(argument.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if key, ok := node.(*hclsyntax.ObjectConsKeyExpr); ok && !hinted {
				name := strings.ToLower(config.Dotted(key))
				hinted = strings.HasPrefix(name, "helm") || strings.Contains(name, "name") && namingKey.MatchString(name)
			}
			return nil
		})
	}
	return !hinted
}

// maxNamingDepth is how far into an input a name is looked for.
const maxNamingDepth = 5

// ReadInputs evaluates the inputs of an unread call, once.
func (s *Snapshot) ReadInputs(call *Call) {
	if call.Inputs == nil && call.Err == nil {
		call.Err = s.ev.Guard(func() { s.readInputs(call) })
	}
}

func (s *Snapshot) readInputs(call *Call) {
	in := call.Instance
	var provider eval.Provider
	provider, call.GivenHelm = in.HelmProvider()
	call.Target, call.Route, call.Inputs, call.NameInputs = s.target(provider), provider.Route, map[string]Field{}, map[string]Field{}
	var visit func(keys []string, v value.Value)
	visit = func(keys []string, v value.Value) {
		switch shape := v.Shape.(type) {
		case *value.Map:
			for _, key := range shape.Keys() {
				if len(keys) < maxNamingDepth {
					visit(append(keys, key), s.ev.Attr(v, key))
				}
			}
		case value.List:
		// The order of a list may mean nothing, so an edit there is only noted.
		default:
			if _, isSwitch := v.AsBool(); !isSwitch && !v.IsNull() && namesRelease(keys, call) {
				call.NameInputs[strings.Join(keys, ".")] = s.field(v)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.Block.Body.Attributes)) {
		if eval.IsInput(name) {
			v := in.Argument(name)
			call.Inputs[name] = s.field(v)
			visit([]string{name}, v)
		}
	}
}

var (
	namingKey = regexp.MustCompile(`(?i)(namespace([_-]?name)?|(release|helm)[_-]?name)$`)
	switchKey = regexp.MustCompile(`(?i)^(create|enable|manage|use)`)
	helmKey   = regexp.MustCompile(`(?i)helm|release`)
)

// namesRelease reports whether the keys that lead to a part of an input make it a release's name or namespace.
func namesRelease(keys []string, call *Call) bool {
	switch key := keys[len(keys)-1]; {
	case key != "name":
		return namingKey.MatchString(key) && !switchKey.MatchString(key)
	case len(keys) > 1:
		return helmKey.MatchString(keys[len(keys)-2]) || keys[len(keys)-2] == "namespace"
	default:
		return call.GivenHelm || strings.Contains(call.Source, "helm")
	}
}

// LockLacksHelm reports whether the root's lock file shows that no module of it uses the Helm provider.
func (s *Snapshot) LockLacksHelm() bool {
	return s.Exists() && len(s.ev.Lock.Versions) > 0 && s.ev.Lock.Versions["helm"] == "" && !s.MentionsHelm()
}

// MentionsHelm reports whether the root's text has a release or the provider.
func (s *Snapshot) MentionsHelm() bool { return s.Exists() && s.tree.MentionsHelm(s.Root) }

// HoldsRelease reports whether the root has a release, or may have one where it cannot be evaluated.
func (s *Snapshot) HoldsRelease() bool {
	return s.Exists() && (s.tree.MentionsRelease(s.Root) || len(s.Releases) > 0 || slices.ContainsFunc(s.SortedCalls(), (*Call).MakesReleases))
}

// SortedCalls returns the calls in the order of their addresses.
func (s *Snapshot) SortedCalls() []*Call {
	return slices.SortedFunc(maps.Values(s.Calls), func(a, b *Call) int { return strings.Compare(a.Owner, b.Owner) })
}
