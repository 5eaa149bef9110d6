package compare

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// How equal two releases' lines must be, in one file and in different ones.
const (
	alikeInOneFile = 0.7
	alikeAnywhere  = 0.8
)

type releasePair = pair.Pair[*deploy.Release]

// pairKey holds what a criterion compares; the rest stays zero.
type pairKey struct {
	kubeConfig    string
	object        deploy.Ref
	first, second release.Value
	path, text    string
}

// matcher pairs the releases of one entry point.
type matcher struct {
	lines map[*deploy.Release]map[string]int
	// uses counts the releases that one side makes of a document, and of a file.
	uses  map[document]int
	files map[document]int
}

type document struct {
	in   *deploy.Cluster
	path string
	doc  *manifest.Doc
}

func pairReleases(before, after []*deploy.Release) []releasePair {
	m := &matcher{lines: map[*deploy.Release]map[string]int{}, uses: map[document]int{}, files: map[document]int{}}
	for _, side := range [][]*deploy.Release{before, after} {
		for _, r := range side {
			m.uses[document{r.Cluster, r.Path, r.Doc}]++
			m.files[document{in: r.Cluster, path: r.Path}]++
		}
	}
	criteria := []pair.Criterion[*deploy.Release, pairKey]{
		// Loose manifests of several environments may hold one object each.
		criterion("same object", func(r *deploy.Release) pairKey { return pairKey{object: objectKey(r), path: r.Path} }, nil),
		criterion("same object", func(r *deploy.Release) pairKey { return pairKey{object: objectKey(r)} }, nil),
	}
	// Within each cluster first, and then across the kubeConfigs of the entry point.
	for _, within := range []bool{true, false} {
		for _, s := range m.criteria() {
			criteria = append(criteria, pair.Criterion[*deploy.Release, pairKey]{Name: s.Name, Score: s.Score, Key: func(r *deploy.Release) (pairKey, bool) {
				key, ok := s.Key(r)
				if within {
					key.kubeConfig = r.KubeConfig
				}
				return key, ok
			}})
		}
	}
	return pair.Match(before, after, criteria...)
}

// objectKey leaves out the API group, so that a conversion pairs.
func objectKey(r *deploy.Release) deploy.Ref {
	ref := r.Ref
	ref.Kind = ""
	return ref
}

func criterion(name string, key func(*deploy.Release) pairKey, score func(a, b *deploy.Release) float64) pair.Criterion[*deploy.Release, pairKey] {
	return pair.Criterion[*deploy.Release, pairKey]{Name: name, Score: score, Key: func(r *deploy.Release) (pairKey, bool) { return key(r), true }}
}

func (m *matcher) criteria() []pair.Criterion[*deploy.Release, pairKey] {
	return []pair.Criterion[*deploy.Release, pairKey]{
		criterion("same Helm identity", func(r *deploy.Release) pairKey { return pairKey{first: r.ID.StorageNamespace, second: r.ID.Name} }, nil),
		criterion("same Helm identity", func(r *deploy.Release) pairKey { return pairKey{first: r.ID.Namespace, second: r.ID.Name} }, nil),
		criterion("same document", func(r *deploy.Release) pairKey {
			return pairKey{object: r.Applier().ID, path: source.Unversioned(r.Path), text: writtenName(r), first: r.Chart.Name}
		}, m.sameInclusion),
		criterion("same object name and chart", func(r *deploy.Release) pairKey { return pairKey{text: r.Name, first: r.Chart.Name} }, m.nearest),
		criterion("same file", func(r *deploy.Release) pairKey {
			return pairKey{path: source.Unversioned(r.Path), text: writtenName(r)}
		}, m.inOneFile),
		criterion("same file", func(r *deploy.Release) pairKey { return pairKey{path: source.Unversioned(r.Path)} }, m.inOneFile),
		criterion("same chart and image, and similar content", func(r *deploy.Release) pairKey {
			return pairKey{first: r.Chart.Name, text: firstImage(r)}
		}, m.anywhere),
	}
}

// samePath also holds for two versions of a fetched file.
func samePath(a, b string) bool { return source.Unversioned(a) == source.Unversioned(b) }

func writtenName(r *deploy.Release) string {
	if r.Doc == nil || r.Applier().ID.Kind == kinds.ResourceSet {
		return r.Name
	}
	return r.Doc.Namespace + "/" + r.Doc.Name
}

// sameInclusion tells apart the overlays that include one document in one build.
func (m *matcher) sameInclusion(a, b *deploy.Release) float64 {
	if m.isTemplate(a) || m.isTemplate(b) {
		for x, y := a.Inclusion, b.Inclusion; x != nil || y != nil; x, y = x.Parent, y.Parent {
			if x == nil || y == nil || !samePath(x.Kustomization.File, y.Kustomization.File) {
				return 0
			}
		}
	}
	return 1
}

// nearest prefers, among releases of one name, the release of the same applier or the same
// file. It does not go by similarity, which would be a guess.
func (m *matcher) nearest(a, b *deploy.Release) float64 {
	score := 1.0
	if a.Applier().ID.Name == b.Applier().ID.Name {
		score++
	}
	if samePath(a.Path, b.Path) {
		score++
	}
	return score
}

// isTemplate reports whether a release's document serves several: a shared
// component, a base with a variable for its name, or a ResourceSet.
func (m *matcher) isTemplate(r *deploy.Release) bool {
	return r.Doc == nil || m.uses[document{r.Cluster, r.Path, r.Doc}] > 1 || strings.Contains(r.Doc.Name, "${")
}

// unrelated reports whether two releases are alike only because they come from
// one template, as when one app leaves and another arrives.
func (m *matcher) unrelated(a, b *deploy.Release) bool {
	if !samePath(a.Path, b.Path) || !m.isTemplate(a) && !m.isTemplate(b) {
		return false
	}
	x, y := a.Applier(), b.Applier()
	if x.ID == y.ID {
		return x.ID.Kind != kinds.ResourceSet && m.sameInclusion(a, b) == 0
	}
	return x.Object == nil || y.Object == nil || !samePath(x.Object.Path, y.Object.Path)
}

func (m *matcher) inOneFile(a, b *deploy.Release) float64 {
	shared := m.files[document{in: a.Cluster, path: a.Path}] > 1 || m.files[document{in: b.Cluster, path: b.Path}] > 1
	if m.unrelated(a, b) || shared && firstImage(a) != firstImage(b) {
		return 0
	}
	score := pair.Similarity(m.linesOf(a), m.linesOf(b))
	if a.Chart.Name == b.Chart.Name {
		return 1 + score
	}
	// Short releases share most lines whatever they install.
	if score < alikeInOneFile || shared {
		return 0
	}
	return score
}

func (m *matcher) anywhere(a, b *deploy.Release) float64 {
	if score := pair.Similarity(m.linesOf(a), m.linesOf(b)); score >= alikeAnywhere && !m.unrelated(a, b) {
		return score
	}
	return 0
}

// linesOf returns a release's lines as they would be printed, whatever their order and style.
func (m *matcher) linesOf(r *deploy.Release) map[string]int {
	if m.lines[r] != nil {
		return m.lines[r]
	}
	lines := map[string]int{}
	var add func(indent string, node yamlnode.Node)
	add = func(indent string, node yamlnode.Node) {
		for key, value := range node.Entries() {
			if key != "annotations" {
				lines[indent+key+": "+value.Text()]++
				add(indent+" ", value)
			}
		}
		for _, item := range node.Items() {
			if item.IsScalar() {
				lines[indent+"- "+item.Text()]++
			}
			add(indent+" ", item)
		}
	}
	complete, _ := r.Complete()
	add("", complete)
	m.lines[r] = lines
	return lines
}

func firstImage(r *deploy.Release) string {
	complete, _ := r.Complete()
	return install.FirstImage(complete.Get("spec", "values"))
}
