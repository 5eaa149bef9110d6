// Package deploy works out what one root deploys: its releases and Namespaces,
// the clusters that they target, and what it says about their state.
package deploy

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Snapshot is one root in one commit. All that decides an identity is evaluated
// when it is made, and ReadSet covers that. [Snapshot.Contents] evaluates the rest.
type Snapshot struct {
	Root discover.Root
	// Err is set if Terraform or a limit refuses the root. It then has no releases.
	Err        *source.Error
	Releases   []*Release
	Namespaces []*Namespace
	// Clusters, Dependencies and Calls are by address. [Snapshot.Contents] finds the Dependencies.
	Clusters     map[string]*Cluster
	Dependencies map[string]*Dependency
	Calls        map[string]*Call
	// Blocks holds the count or for_each of each release, Namespace, cluster and
	// module block, by its address without the last key. Contents adds those of objects.
	Blocks map[string]*value.Trace

	Moves addr.Moves
	// Removed holds removed blocks by their address without keys.
	Removed map[string]Removed
	Imports map[string]*Import

	Tofu bool
	// State is equal for equal backends. If StateNamed is set, they hold one state.
	State      string
	StateNamed bool
	// StateAddress is where that state is, and StateFromRoot the path of a local one.
	StateAddress  Field
	StateFromRoot string
	// Skipped holds, by path, the configuration files that could not be read.
	Skipped map[string]*config.File

	// SwitchedOn is the root with all that its variables' defaults turn off, if that has a further release.
	SwitchedOn *Snapshot

	Gaps []release.Gap
	// Secrets were read for an identity. Sensitive are the other secret values.
	Secrets, Sensitive []string
	ReadSet            discover.ReadSet
	// Encrypted, Paths and Outputs are the evaluator's.
	Encrypted []string
	Paths     []eval.UnknownPath
	Outputs   map[eval.Output]eval.Outputs

	scopes   []*eval.Scope
	tree     *discover.Tree
	reader   *discover.Reader
	ev       *eval.Evaluator
	versions map[string][]string
	targets  map[eval.Provider]*Target
	files    []*eval.Instance
	inputs   map[*eval.Instance]Inputs
	contents *Contents
	// versionStrings holds those of data files that were only read for the versions of charts.
	versionStrings []discover.DataString
	// mentioned holds the paths that the text of a root with an error names.
	mentioned []string
	// hasSwitch is set where a default turns off a block that may hold a release.
	hasSwitch bool
	// backendFiles is nil until it is asked for.
	backendFiles map[string]int
	// So are those of a unit.
	failures map[string]*source.Error
	lines    map[string]int
}

// Resource is what all instances have in common.
type Resource struct {
	Address addr.Address
	// Owner is the address as text.
	Owner    string
	Presence eval.Presence
	// Instance is the resource, or else the nearest call above it. It is nil for
	// a resource of a plan that the configuration does not show.
	Instance                            *eval.Instance
	Lifecycle                           config.Lifecycle
	PreventDestroy, CreateBeforeDestroy bool
	// SkipDestroy is `destroy = false` in its lifecycle: it is forgotten where it would be destroyed.
	SkipDestroy bool
}

// Namespace is a kubernetes_namespace or kubernetes_namespace_v1.
type Namespace struct {
	Resource
	Name   Field
	Target *Target
}

// Removed is a removed block.
type Removed struct {
	At hcl.Range
	// Forgets is set when the objects leave the state and keep running.
	Forgets bool
}

// Import is an import block.
type Import struct {
	// ID is NAMESPACE/NAME for a release, also where the block gives an identity. Only a Namespace and a claim have one too.
	ID Field
	At hcl.Range
}

// Evaluate evaluates a root.
func Evaluate(tree *discover.Tree, root discover.Root) *Snapshot {
	s := evaluateWith(tree, root, eval.Options{})
	if s.hasSwitch && s.Err == nil {
		s.addSwitchedOff()
	}
	return s
}

// WithoutBrokenFiles evaluates the root again, without the files that do not parse.
func (s *Snapshot) WithoutBrokenFiles() *Snapshot {
	return evaluateWith(s.tree, s.Root, eval.Options{SkipBrokenFiles: true})
}

// Assuming evaluates the root again, with a text for the unknown parts of paths.
func (s *Snapshot) Assuming(assumption eval.Assumption) *Snapshot {
	return evaluateWith(s.tree, s.Root, eval.Options{SkipBrokenFiles: s.ev.SkipBrokenFiles, Assumed: assumption.Texts})
}

// Isolated evaluates the root again, with the outputs of other roots unknown,
// and without the defaults of the supplied variables.
func (s *Snapshot) Isolated(supplied map[string]bool, altered map[eval.Output]bool) *Snapshot {
	if len(s.Outputs) == 0 && len(supplied) == 0 {
		return s
	}
	options := s.ev.Options
	options.Isolated, options.Supplied, options.Altered = true, supplied, altered
	return evaluateWith(s.tree, s.Root, options)
}

// Empty returns the snapshot of a root that has no configuration.
func Empty(root discover.Root) *Snapshot {
	return &Snapshot{
		Root: root, Clusters: map[string]*Cluster{}, Dependencies: map[string]*Dependency{}, Calls: map[string]*Call{},
		Blocks: map[string]*value.Trace{}, Moves: addr.Moves{}, Removed: map[string]Removed{}, Imports: map[string]*Import{},
		Skipped: map[string]*config.File{}, versions: map[string][]string{}, targets: map[eval.Provider]*Target{},
		inputs: map[*eval.Instance]Inputs{},
	}
}

func evaluateWith(tree *discover.Tree, root discover.Root, options eval.Options) *Snapshot {
	s := Empty(root)
	s.tree, s.reader = tree, tree.NewReader()
	s.ev = eval.New(s.reader, root)
	s.ev.Options = options
	s.Tofu = s.ev.Lock.Tofu
	if s.Err = s.ev.Guard(s.readResources); s.Err != nil {
		s.Releases, s.Namespaces = nil, nil
	} else {
		s.readOptional()
	}
	s.Gaps, s.Secrets, s.ReadSet = s.ev.Gaps, s.ev.Secrets, s.reader.ReadSet()
	s.Encrypted, s.Paths, s.Outputs = s.ev.Encrypted, s.ev.Paths, s.ev.Outputs
	if s.Err != nil {
		s.noteMentioned()
	}
	return s
}

// readOptional evaluates the inputs of unread calls, and the sensitive variables. An error there does not fail the root.
func (s *Snapshot) readOptional() {
	feeding := len(s.ev.Secrets)
	s.markFeeding()
	for _, call := range s.SortedCalls() {
		if call.Unread() {
			if call.UnlikelyHelm = s.unlikelyHelm(call); !call.UnlikelyHelm {
				s.ReadInputs(call)
			}
		}
	}
	for _, scope := range s.scopes {
		_ = s.ev.Guard(scope.NoteSensitiveVariables)
	}
	s.Sensitive, s.ev.Secrets = slices.Clone(s.ev.Secrets[feeding:]), s.ev.Secrets[:feeding]
}

// Exists reports whether the commit has the root at all.
func (s *Snapshot) Exists() bool { return s.ev != nil }

// Files returns the paths that the root reads.
func (s *Snapshot) Files() []string {
	if !s.Exists() {
		return nil
	}
	return append(s.reader.Files(), s.Root.VarFiles...)
}

func (s *Snapshot) readResources() {
	s.ev.Check()
	s.State, s.StateNamed = s.ev.State()
	address, fromRoot := s.ev.StateAddress()
	s.StateAddress, s.StateFromRoot, s.Tofu = s.field(address), fromRoot, s.ev.Lock.Tofu
	if unit := s.ev.Unit; unit != nil && unit.Source != nil {
		s.Calls[eval.SourceBlock] = &Call{Resource: s.resource(unit.Source), Callee: unit.Source.Callee()}
	}
	var releases, namespaces []*eval.Instance
	s.walk(s.ev.RootScope, func(in *eval.Instance) {
		switch {
		case in.Type() == "helm_release":
			releases = append(releases, in)
		case eval.IsNamespaceType(in.Type()):
			namespaces = append(namespaces, in)
		case eval.IsFileType(in.Type()):
			s.files = append(s.files, in)
		default:
			s.Clusters[in.Name] = &Cluster{Resource: s.resource(in)}
		}
	})
	for _, in := range releases {
		s.Releases = append(s.Releases, s.release(in))
	}
	for _, in := range namespaces {
		s.Namespaces = append(s.Namespaces, &Namespace{s.resource(in), s.field(in.Path("metadata.name")), s.target(in.Provider())})
	}
	// An import of an outer module wins.
	for _, scope := range slices.Backward(s.scopes) {
		s.readImports(scope)
	}
}

func isWalked(resourceType string) bool {
	return cloud.IsCluster(resourceType) || resourceType == "helm_release" || eval.IsNamespaceType(resourceType) || eval.IsFileType(resourceType)
}

// walk visits the releases, Namespaces, clusters and local files of a module and of all below it.
func (s *Snapshot) walk(scope *eval.Scope, visit func(*eval.Instance)) {
	s.scopes = append(s.scopes, scope)
	s.readRefactoring(scope)
	for _, file := range scope.Module.Skipped {
		s.Skipped[file.Path] = file
	}
	for provider, constraints := range scope.Module.Versions {
		s.versions[provider] = append(s.versions[provider], constraints...)
	}
	scope.Spend(len(scope.Module.Names) / 16)
	for _, name := range scope.Module.Names {
		segment := addr.Segment{Block: name}
		if !segment.IsModule() && !isWalked(segment.Type()) {
			continue
		}
		s.Blocks[scope.Address().Join(segment).String()] = scope.RepetitionTrace(name)
		s.hasSwitch = s.hasSwitch || mayHoldRelease(scope.Module.Blocks[name]) && scope.Switch(name) != ""
		for _, in := range scope.Instances(name) {
			if !segment.IsModule() {
				visit(in)
				continue
			}
			s.Calls[in.Name] = &Call{Resource: s.resource(in), Callee: in.Callee()}
			if inner := in.Inner(); inner != nil {
				s.walk(inner, visit)
			}
		}
	}
}

func (s *Snapshot) resource(in *eval.Instance) Resource {
	lifecycle := config.LifecycleOf(in.Block)
	destroys, stated := in.Env.Eval(config.Attr(lifecycle.Block, "destroy")).AsBool()
	return Resource{
		Address: in.Address, Owner: in.Name, Presence: in.Presence, Instance: in, Lifecycle: lifecycle, SkipDestroy: stated && !destroys,
		PreventDestroy:      in.Env.Eval(config.Attr(lifecycle.Block, "prevent_destroy")).IsTrue(),
		CreateBeforeDestroy: in.Env.Eval(config.Attr(lifecycle.Block, "create_before_destroy")).IsTrue(),
	}
}

func (s *Snapshot) readRefactoring(scope *eval.Scope) {
	env := scope.Env()
	for _, block := range scope.Module.Moved {
		from, validFrom := env.Address(config.Attr(block, "from"))
		to, validTo := env.Address(config.Attr(block, "to"))
		if scope.Spend(1); validFrom && validTo {
			s.Moves.Add(&addr.Move{From: from, To: to, At: config.Attr(block, "from").Range()})
		}
	}
	for _, block := range scope.Module.Removed {
		if from, ok := env.Address(config.Attr(block, "from")); ok {
			destroys, stated := env.Eval(config.Attr(config.Nested(block, "lifecycle"), "destroy")).AsBool()
			s.Removed[from.Blocks().String()] = Removed{At: block.TypeRange, Forgets: stated && !destroys || !stated && s.Tofu}
		}
	}
}

// readImports reads those of any module, as Terraform does from 1.16.
func (s *Snapshot) readImports(scope *eval.Scope) {
	for _, block := range scope.Module.Imports {
		for _, env := range scope.Each(block) {
			to, ok := env.Address(config.Attr(block, "to"))
			expr := cmp.Or(config.Attr(block, "id"), config.Attr(block, "identity"))
			if !ok || expr == nil {
				break
			}
			if kind := to.Last().Type(); kind != "helm_release" && !eval.IsNamespaceType(kind) && !IsClaimType(kind) {
				s.Imports[to.String()] = &Import{At: expr.Range()}
				continue
			}
			id := env.Eval(expr)
			if config.Attr(block, "id") == nil {
				namespace := env.Path(id, "namespace")
				if namespace.IsNull() {
					namespace = value.String("default")
				}
				id = env.Concat(namespace, value.String("/"), env.Path(id, "release_name"))
			}
			s.Imports[to.String()] = &Import{ID: s.field(id), At: expr.Range()}
		}
	}
}
