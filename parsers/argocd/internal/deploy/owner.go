package deploy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
	"github.com/helmguard/helmguard/release"
)

// Owner is an Application, an ApplicationSet, or with no Kind the top of a root. Its texts may hold tokens.
type Owner struct {
	Kind, Namespace, Name string
	// NamespaceAssumed is set where whoever applies the root chooses the namespace.
	NamespaceAssumed bool
	// Home is the cluster that its own object is in.
	Home   Cluster
	Object *kustomize.Object
	Root   *Root
	// Parent is the owner by which it was found, so a chain of them ends. Appliers are all owners that apply it, but for the top.
	Parent   *Owner
	Appliers []*Owner
	// From is the output that holds its Object, and Generated is set if that is a set's.
	From      *Output
	Generated *appset.Application
	// Outputs are those of its sources. A set and a top have one.
	Outputs []*Output
	// Rival is another version of it, which another owner applies.
	Rival *Owner

	depth int
}

type ownerKey struct{ home, kind, name string }

func (o *Owner) key() ownerKey { return ownerKey{o.Home.Key(), o.Kind, o.Name} }

// IsTop reports whether it stands for whoever applies a root.
func (o *Owner) IsTop() bool { return o.Kind == "" }

// Spec returns the spec of its object.
func (o *Owner) Spec() yamlnode.Node {
	if o.IsTop() {
		return yamlnode.Node{}
	}
	return o.Object.Node.Get("spec")
}

// String names it in a sentence.
func (o *Owner) String() string {
	if o.IsTop() {
		return "the root " + o.Root.Name
	}
	return o.Kind + " " + token.Show(o.Name)
}

// ID names it as the owner of a release or a problem.
func (o *Owner) ID() string {
	if o.IsTop() {
		return o.Root.Name
	}
	return token.Show(o.Kind + "/" + o.Namespace + "/" + o.Name)
}

// Location returns where a field is written, or else the object.
func (o *Owner) Location(path ...string) release.Location {
	if o.IsTop() {
		return release.Location{Path: cmp.Or(o.Root.entry, o.Root.Path), Line: 1}
	}
	return o.Object.Location(path...)
}

// Releases returns those of all its sources.
func (o *Owner) Releases() (releases []*Release) {
	for _, output := range o.Outputs {
		releases = append(releases, output.Releases...)
	}
	return releases
}

// Err returns the first error that shows without a complete build, or nil.
func (o *Owner) Err() *source.Error {
	for _, output := range o.Outputs {
		if output.Err != nil {
			return output.Err
		}
	}
	return nil
}

// Assumes names, as a clause, what had to be assumed to find the owner, or is "".
func (o *Owner) Assumes() string {
	for ; !o.IsTop(); o = o.Parent {
		if o.From.Assumes != "" {
			return o.From.Assumes
		}
	}
	return ""
}

// Unseen reports whether it stands for any number of owners, since a generator above it is not known.
func (o *Owner) Unseen() bool {
	return !o.IsTop() && (o.Generated != nil && o.Generated.Unseen || o.Parent.Unseen())
}

// Cluster returns where it applies its objects.
func (o *Owner) Cluster() Cluster {
	if o.Kind != Application {
		return o.Home
	}
	destination := o.Spec().Get("destination")
	c := o.Root.resolve(Cluster{o.text(destination.Text("name")), strings.TrimRight(o.text(destination.Text("server")), "/")})
	if c.IsLocal() && !o.Home.IsLocal() {
		// The Argo CD of that cluster reads it.
		return o.Home
	}
	return c
}

// DestinationNamespace is where the objects go that name no namespace. It may be "".
func (o *Owner) DestinationNamespace() string {
	if o.Kind == ApplicationSet {
		return o.Namespace
	}
	return o.text(o.Spec().Text("destination", "namespace"))
}

var (
	// variable is what envsubst, Terraform or a plugin replaces, and no name may hold.
	variable   = regexp.MustCompile(`\$\{[^}]*\}|\$[A-Z_]+|<[^<>]+>|__[A-Z][A-Z_]*__`)
	expression = regexp.MustCompile(`\{\{.*?\}\}`)
)

// text makes unknowns of the placeholders in a field. What a set's template has left is no placeholder.
func (o *Owner) text(written string) string {
	if !strings.ContainsAny(written, "$<_{") || strings.Contains(written, "<no value>") {
		return written
	}
	unknown := func(placeholder string) string { return token.Of(strings.Trim(placeholder, "${} ")) }
	if written = variable.ReplaceAllStringFunc(written, unknown); o.Generated != nil {
		return written
	}
	return expression.ReplaceAllStringFunc(written, unknown)
}

// HasFinalizer reports whether the deletion of an Application deletes its objects.
func (o *Owner) HasFinalizer() bool {
	return !o.IsTop() && slices.ContainsFunc(o.Object.Node.Texts("metadata", "finalizers"), func(name string) bool {
		return slices.Contains([]string{"", "/foreground", "/background"}, strings.TrimPrefix(name, appset.Finalizer)) && name != ""
	})
}

// SyncsItself reports whether an Application is synced with nobody's help.
func (o *Owner) SyncsItself() bool {
	automated := o.Spec().Get("syncPolicy", "automated")
	return automated.IsMapping() && (!automated.Get("enabled").Exists() || automated.True("enabled"))
}

// Automated reports whether a switch of the automated sync is on, such as prune.
func (o *Owner) Automated(name string) bool {
	return o.SyncsItself() && o.Spec().True("syncPolicy", "automated", name)
}

// SyncOption returns the value of one of an Application's options, or "".
func (o *Owner) SyncOption(name string) string {
	return kube.SyncOption(strings.Join(o.Spec().Texts("syncPolicy", "syncOptions"), ","), name)
}

// Spans returns the lines that feed the owner's object, the nearest first.
func (o *Owner) Spans() (spans []cause.Span) {
	for at := o; !at.IsTop(); at = at.Parent {
		own := at == o || at == o.Parent && o.Generated != nil
		var files []string
		switch object := at.Object; {
		case at.Generated != nil:
			files = at.Generated.Files
		case object.Doc != nil:
			spans = append(spans, cause.Span{Path: object.Path, First: object.Doc.First, Last: object.Doc.Last, Own: own})
			files = o.Root.Repository.Builder.Feeds(object)
		default:
			whole := cause.WholeFile(object.Path)
			whole.Own = own
			spans = append(spans, whole)
		}
		for _, name := range slices.Concat(files, at.From.Feeds) {
			spans = append(spans, cause.WholeFile(name))
		}
	}
	return spans
}
