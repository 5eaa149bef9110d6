package compare

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

var syntax = cause.Syntax{
	Unrelated: []string{
		"values", "valuesFrom", "sourceRef", "dependsOn", "healthChecks", "labels", "annotations",
		"commonMetadata", "commonLabels", "commonAnnotations", "target", "select", "sops", "images",
	},
	Switches:  []string{"postBuild", "substitute", "substituteFrom", "patches", "components", "replacements", "transformers"},
	Variables: []string{"substitute", "substituteFrom"},
}

// The keys that can set a value, with their weights.
var (
	namespaceKeys = map[string]int{"targetNamespace": 6, "namespace": 5}
	objectKeys    = map[string]int{"name": 5, "namePrefix": 5, "nameSuffix": 5}
	keysOf        = map[release.Field]map[string]int{
		release.Cluster:          {"kubeConfig": 6, "secretRef": 5, "configMapRef": 5, "key": 4, "name": 3, "targetNamespace": 2, "namespace": 2},
		release.Namespace:        namespaceKeys,
		release.Name:             {"releaseName": 6, "namePrefix": 5, "nameSuffix": 5, "name": 4, "targetNamespace": 3},
		release.StorageNamespace: {"storageNamespace": 6, "namespace": 5, "targetNamespace": 4},
		release.StorageDriver:    {"helmVersion": 6},
		release.Chart:            {"chart": 6, "url": 5, "name": 4, "chartRef": 3},
	}
)

// ownFields are the paths by which a release's own document sets a field.
var ownFields = map[release.Field][]string{
	release.Cluster:          {"spec.kubeConfig"},
	release.Namespace:        {"spec.targetNamespace", "metadata.namespace"},
	release.Name:             {"spec.releaseName"},
	release.StorageNamespace: {"spec.storageNamespace", "metadata.namespace"},
	release.Chart:            {"spec.chart.spec.chart", "spec.chartRef.name"},
}

// The bounds on evaluating a cluster again with a marked value. Past them, the score alone decides.
const (
	maxProbes         = 48
	maxProbedReleases = 10_000
)

// causeFinder finds the edited lines behind changes to Flux's objects.
type causeFinder struct {
	*cause.Finder
	// inValues is for what a chart makes, which values do decide.
	inValues        *cause.Finder
	changedInBuilds map[*deploy.Applier][]cause.Span
	// probes holds the fields that a marked value reached, by the line of each release's name.
	probes         map[probeKey]map[release.Location]release.Field
	probedReleases int
}

type probeKey struct {
	root *deploy.Root
	at   release.Location
}

func newCauseFinder(base, head fs.FS) *causeFinder {
	delta, withValues := source.NewDelta(base, head), syntax
	withValues.Unrelated = slices.DeleteFunc(slices.Clone(syntax.Unrelated), func(key string) bool { return strings.HasPrefix(key, "values") })
	return &causeFinder{
		Finder: cause.NewFinder(delta, head, syntax), inValues: cause.NewFinder(delta, head, withValues),
		changedInBuilds: map[*deploy.Applier][]cause.Span{}, probes: map[probeKey]map[release.Location]release.Field{},
	}
}

// findFor answers a query about some objects.
func (f *causeFinder) findFor(q cause.Query, objects ...*deploy.AppliedObject) (release.Location, bool) {
	if !slices.ContainsFunc(objects, fromChart) {
		return f.Find(q)
	}
	// A marked line would take a rendering of its own.
	q.Confirm = nil
	return f.inValues.Find(q)
}

// field returns the line that changed one field of a release. A bump, if there is one, is likelier than an edit which explains nothing.
func (f *causeFinder) field(before, after *deploy.Release, field release.Field, bump release.Location) release.Location {
	q := cause.Query{
		Old: textsOf(before, field), New: textsOf(after, field), Keys: keysOf[field], OtherNames: field == release.Chart, MustExplain: bump.Path != "",
		Base: releaseSpans(before), Head: releaseSpans(after),
		Copied:  func() []cause.Span { return f.changedFilesOf(after.Applier()) },
		Confirm: func(at release.Location, marked fs.FS) bool { return f.probe(at, marked, after).Has(field) },
	}
	for _, unknown := range slices.Concat(before.Value(field).Unknowns(), after.Value(field).Unknowns()) {
		q.Variables = append(q.Variables, unknown[:strings.IndexAny(unknown+",", ":=/,")])
	}
	at, found := f.findFor(q, before.AppliedObject, after.AppliedObject)
	if !found || at.InBase && f.Edited(after.Location()) {
		// The release is written anew, and what it lacks now has no line.
		return cmp.Or(bump, ownLocation(after, field))
	}
	return at
}

// textsOf returns a field's value, and what it is made of.
func textsOf(r *deploy.Release, field release.Field) []string {
	if field == release.Name && r.Spec().Text("releaseName") == "" {
		// A long default name is shortened, and no longer holds its parts.
		return []string{r.Text(field), r.Name, r.Spec().Text("targetNamespace")}
	}
	return []string{r.Text(field)}
}

// probe returns the fields of a release that the marked value at a line ends up in.
func (f *causeFinder) probe(at release.Location, marked fs.FS, r *deploy.Release) release.Field {
	nameLine := func(r *deploy.Release) release.Location {
		at := r.Location()
		return release.Location{Path: at.Path, Line: at.Line}
	}
	key := probeKey{r.Cluster.Root, at}
	if f.probes[key] == nil && len(f.probes) < maxProbes && f.probedReleases < maxProbedReleases {
		f.probes[key] = map[release.Location]release.Field{}
		f.probedReleases += len(r.Cluster.Releases)
		for _, probed := range r.Cluster.Repository.WithTree(marked).EvaluateRoot(key.root).Releases {
			for _, field := range (release.IdentityFields | release.Chart).Each() {
				if strings.Contains(probed.Text(field), cause.Marker) {
					f.probes[key][nameLine(probed)] |= field
				}
			}
		}
	}
	return f.probes[key][nameLine(r)]
}

// ownLocation returns where a release's own document sets a field, or else its name.
func ownLocation(r *deploy.Release, field release.Field) release.Location {
	for _, name := range ownFields[field] {
		if keys := strings.Split(name, "."); r.Doc != nil && r.Doc.Get(keys...).Node != nil {
			return r.Location(keys...)
		}
	}
	return r.Location()
}
