package release

// Install is what a release's chart is rendered from.
type Install struct {
	// ChartPath is a folder or archive in the repository. When it is empty, the
	// chart is ChartName at Version (or a range) in Repository, which is an
	// http(s) or oci URL without the chart's name.
	ChartPath  string
	Repository string
	ChartName  string
	Version    string
	// Nested is set where another repository names that address, and no file of this one.
	Nested bool
	// ValuesFiles, inside the chart's source, take the place of the chart's own
	// values.yaml. They are relative to the repository when ChartPath is set.
	ValuesFiles []string
	// Values are applied in order.
	Values []Values
	// PostRenderers are applied in order. Each is a YAML mapping with the patches and
	// images of a kustomization.
	PostRenderers [][]byte
	// Annotations are then set on every object.
	Annotations map[string]string
	// Templated is set where the tool applies the output of `helm template`, as Argo CD does. Its own annotations
	// then decide what is kept, and the chart's crds folder counts like any template, unless SkipsCRDs is set.
	Templated, SkipsCRDs bool
	// Sources are the lines that the chart's reference, the values and the post-renderers
	// come from, the nearest first. They need not list the chart's own files.
	Sources []Lines
	// Bump is the line of head by which the chart or the values come from another version of another repository.
	Bump Location
	// Unknown names each input that cannot be had offline. Where there is one, a
	// rendering may be incomplete.
	Unknown []string
	// Objects is the release's content where the tool already lists it. Such a
	// release is not rendered.
	Objects []Object
}

// Values is one layer of a chart's values. Exactly one field is set.
type Values struct {
	YAML []byte
	// Set and SetString have the syntax of helm's --set and --set-string.
	Set       string
	SetString string
}

// Object is a Kubernetes object that a change puts at stake.
type Object struct {
	Kind      string
	Namespace string
	Name      string
	// Size is a claim's requested storage, if known.
	Size string
	Fate Fate
}

// Fate is what happens to an object when its release is uninstalled or upgraded.
type Fate string

// The fates of objects.
const (
	// Deleted objects go with the release.
	Deleted Fate = "deleted"
	// Pruned objects are not the release's own, and are deleted beside it.
	Pruned Fate = "pruned"
	// LeftBehind objects survive, and no release manages them afterwards.
	LeftBehind Fate = "left-behind"
	// Stranded objects name no namespace, so the uninstall misses them.
	Stranded Fate = "stranded"
	// Blocking objects are cluster-scoped, and make an install-first replacement fail.
	Blocking Fate = "blocking"
)

// Stake is what a finding's release stands to lose.
type Stake struct {
	Objects []Object
	// Stateless is set only when it is known that nothing stateful is lost.
	// The configuration may then lower the severity of a reinstall.
	Stateless bool
	// Unknown says why Objects may be incomplete.
	Unknown string
	// LacksChart is set where the one reason is that the chart was not downloaded.
	LacksChart bool
	// Summary is all of this in one line for people, and Known the part of it without Unknown.
	Summary, Known string
}

// Template is what one template of a chart gives.
type Template struct {
	// Path is relative to the chart, as in templates/app.yaml or charts/db/templates/claim.yaml.
	// It is empty for the objects that a post-renderer has renamed.
	Path string
	// Objects holds each as JSON. Hooks are left out.
	Objects [][]byte
	// Failed is set for a template that does not render, as when it needs the cluster.
	Failed bool
	// Guessed is set for one that renders only if the objects which it looks up exist. They were taken as empty.
	Guessed bool
}
