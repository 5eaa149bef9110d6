package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/discover"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// Install is what Helm gets for an entry.
type Install struct {
	release.Install
	// Err is why the sync of the release fails, and Missing the file whose absence that is.
	Err     *source.Error
	Missing string
	// Unreadable holds the name and the version of each source of values that is not read.
	Unreadable [][2]string
	// Paths holds the files that were read or looked for.
	Paths []string

	questions render.Questions
}

// Installer reads the charts and values of entries from one tree. It is not safe for concurrent use.
type Installer struct {
	tree      fs.FS
	renderers map[*Root]*render.Renderer
	contexts  map[*State]*render.Context
	done      map[*Entry]*Install
}

// NewInstaller returns one for the tree that the entries are of.
func NewInstaller(tree fs.FS) *Installer {
	return &Installer{tree, map[*Root]*render.Renderer{}, map[*State]*render.Context{}, map[*Entry]*Install{}}
}

// Of returns the same for each tree that differs in nothing which it reads.
func (in *Installer) Of(e *Entry) *Install {
	if in.done[e] == nil {
		if e.install == nil || !e.install.questions.HoldIn(in.tree) {
			e.install = in.build(e)
		}
		in.done[e] = e.install
	}
	return in.done[e]
}

// installBuilder completes one Install.
type installBuilder struct {
	*Install
	*Entry
	renderer *render.Renderer
	context  *render.Context
}

func (in *Installer) build(e *Entry) *Install {
	if in.renderers[e.Root] == nil {
		in.renderers[e.Root] = render.New(nil, 0)
	}
	if in.contexts[e.State] == nil {
		context := e.State.context
		in.contexts[e.State] = &context
	}
	b := installBuilder{&Install{}, e, in.renderers[e.Root], in.contexts[e.State]}
	b.renderer.Files, b.renderer.Lacks, b.context.Release = render.NewFiles(in.tree), nil, releaseData(e.Spec)
	for _, v := range append([]*render.Value{e.Written}, e.Templates...) {
		b.Sources = append(b.Sources, release.Lines{Path: v.At.Path, First: v.At.Line, Last: v.Last})
	}
	b.addChart()
	b.addAllValues()
	for _, key := range []string{"jsonPatches", "strategicMergePatches", "transformers", "dependencies", "postRenderer"} {
		if field := cmp.Or(e.Spec.Get(key), e.State.spec.Get("helmDefaults", key)); !field.IsEmpty() {
			b.unreadable("the release's "+key, field.YAML().Flow())
		}
	}
	for _, line := range e.State.unknowns {
		if holds(e.Written, line) {
			b.Unknown = append(b.Unknown, line.Unknown)
		}
	}
	if len(b.renderer.Lacks) > 0 {
		b.fail(b.renderer.Lacks[0])
	}
	b.Unknown, b.questions, b.Paths = slices.Compact(b.Unknown), b.renderer.Questions, b.renderer.Paths()
	for _, name := range slices.Concat(b.Paths, e.Root.Paths) {
		if !slices.ContainsFunc(b.Sources, func(lines release.Lines) bool { return lines.Path == name }) && (len(e.Root.Paths) < manyFiles || !e.Root.Includes(name)) {
			b.Sources = append(b.Sources, release.Lines{Path: name})
		}
	}
	return b.Install
}

// manyFiles is the number of a root's files from which they are not searched for the line behind a value.
const manyFiles = 64

func (b installBuilder) fail(err *source.Error) {
	if b.Unknown = append(b.Unknown, "the values in "+err.At.Path); !err.Unreadable {
		b.Err = cmp.Or(b.Err, err)
	}
}

func (b installBuilder) unreadable(name, version string) {
	b.Unknown, b.Unreadable = append(b.Unknown, name), append(b.Unreadable, [2]string{name, version})
}

// addChart mirrors normalizeChart: what exists beside the state file is local.
func (b installBuilder) addChart() {
	chart := cmp.Or(b.Spec.String("chart"), b.Spec.String("directory"))
	file := b.renderer.Find(b.context.Dir, chart)
	name, rest, _ := strings.Cut(chart, "/")
	repositories := b.State.spec.List("repositories")
	for _, state := range b.Root.States {
		// Helm remembers the repositories of earlier files.
		if !slices.ContainsFunc(repositories, func(r *render.Value) bool { return r.String("name") == name }) {
			repositories = state.spec.List("repositories")
		}
	}
	switch i := slices.IndexFunc(repositories, func(r *render.Value) bool { return r.String("name") == name }); {
	case file.Path != "" && (!file.IsDir || b.renderer.Find(file.Path, install.ChartFile).Path != ""):
		b.ChartPath = file.Path
		return
	case file.Path != "":
		b.unreadable("the manifests in "+file.Path, source.ID(b.renderer.Tree, file.Path))
		return
	case strings.HasPrefix(chart, "oci://"):
		b.Repository = chart[:strings.LastIndexByte(chart, '/')]
	case i >= 0 && repositories[i].True("oci"):
		b.Repository = "oci://" + path.Join(strings.TrimPrefix(repositories[i].String("url"), "oci://"), path.Dir(rest))
	case i >= 0:
		b.Repository = repositories[i].String("url")
	}
	_, tag, _ := strings.Cut(path.Base(chart), ":")
	b.ChartName, b.Version = token.Show(kube.ChartName(chart)), token.Show(cmp.Or(b.Spec.String("version"), tag))
	if b.Repository == "" || token.In(b.Repository+chart+b.Spec.String("version")) {
		b.Repository, b.Unknown = "", append(b.Unknown, "the chart "+redact.Address(token.Show(chart)))
	}
}

// addAllValues follows the order of Helm's flags.
func (b installBuilder) addAllValues() {
	for _, item := range b.Spec.List("valuesTemplate") {
		if item.IsMapping() {
			item = item.Map(b.scalar)
		}
		b.addValues(item)
	}
	for _, item := range b.Spec.List("values") {
		b.addValues(item)
	}
	for _, item := range b.Spec.List("secrets") {
		name, version := b.scalar(item).String(), ""
		for _, file := range b.renderer.Glob(b.context.Dir, name) {
			if version += file.Version; file.Path != "" {
				version += b.renderer.ID(file.Path)
			}
		}
		b.unreadable("the secrets in "+redact.Address(token.Show(cmp.Or(name, "the release"))), version)
	}
	for _, item := range b.Spec.List("setTemplate") {
		b.addSet(item.Map(b.scalar), false)
	}
	for _, item := range b.Spec.List("set") {
		b.addSet(item, false)
	}
	for _, item := range b.Spec.List("setString") {
		b.addSet(item, true)
	}
}

func (b installBuilder) scalar(v *render.Value) *render.Value {
	result, err := b.renderer.RenderScalar(v, b.context)
	if err != nil {
		b.fail(err)
	}
	return result
}

// known returns values in which each unknown is spelt out, and notes those.
func (b installBuilder) known(values *render.Value) *render.Value {
	values.Walk(func(key string, scalar *render.Value) {
		if text := scalar.String(); token.In(text) || strings.Contains(text, "ref+") || scalar.Or(scalar.Guarded()) != b.Written.Guarded() {
			b.Unknown = append(b.Unknown, "the value "+token.Show(key))
		}
	})
	return values.Map(func(scalar *render.Value) *render.Value {
		if token.In(scalar.String()) {
			return scalar.WithText(token.Show(scalar.String()))
		}
		return scalar
	})
}

func (b installBuilder) addValues(item *render.Value) {
	if item.IsMapping() {
		b.Values = append(b.Values, release.Values{YAML: []byte(b.known(item).YAML().Flow())})
		return
	}
	name := b.Spec.String("valuesPathPrefix") + b.scalar(item).String()
	files := b.renderer.Glob(b.context.Dir, name)
	handler := cmp.Or(b.Spec.String("missingFileHandler"), b.State.spec.String("missingFileHandler"), "Error")
	if files == nil && handler == "Error" && item.Exists() {
		// A hook may make it.
		err := &source.Error{At: item.At, Reason: fmt.Sprintf("the values file %s does not exist in the repository", name), Unreadable: b.Spec.Get("hooks").Exists() || b.State.spec.Get("hooks").Exists()}
		if b.fail(err); b.Err == err {
			b.Missing = path.Join(b.context.Dir, name)
		}
	}
	for _, file := range files {
		if file.Outside {
			b.unreadable(redact.Address(token.Show(name)), name+file.Version)
		} else {
			b.addValuesFile(file.Path, item)
		}
	}
}

func (b installBuilder) addValuesFile(name string, item *render.Value) {
	text, failure := b.renderer.Read(name)
	if failure != nil {
		b.unreadable(name, b.renderer.ID(name))
		return
	}
	if !strings.HasSuffix(name, discover.TemplateSuffix) {
		if b.Values = append(b.Values, release.Values{YAML: []byte(text)}); strings.Contains(text, "ref+") {
			b.Unknown = append(b.Unknown, "the secrets in "+name)
		}
		return
	}
	dir := b.context.Dir
	b.context.Dir = path.Dir(name)
	defer func() { b.context.Dir = dir }()
	var doc render.Document
	out, err := b.renderer.Render(render.Input{Path: name, Text: text, First: 1, Guard: item.Guard}, b.context)
	if err == nil {
		doc, err = out.ParseValues()
	}
	if err != nil {
		b.fail(err)
		b.Unreadable = append(b.Unreadable, [2]string{name, b.renderer.ID(name)})
		return
	}
	for _, line := range doc.Unknowns {
		b.Unknown = append(b.Unknown, line.Unknown)
	}
	if len(doc.Values) > 0 && doc.Values[0].IsMapping() {
		b.addValues(doc.Values[0])
	}
}

var setEscapes = strings.NewReplacer(",", `\,`, "{", `\{`, "}", `\}`)

// addSet mirrors setFlags.
func (b installBuilder) addSet(item *render.Value, asString bool) {
	name, value := token.Show(item.String("name")), item.String("value")
	var items []string
	for _, one := range item.List("values") {
		items = append(items, setEscapes.Replace(token.Show(one.String())))
	}
	if flow := item.YAML().Flow(); token.In(flow) || strings.Contains(flow, "ref+") || item.String("file") != "" || value != "" && item.Get("value").Assumes != "" {
		b.Unknown = append(b.Unknown, "the value "+name)
	}
	switch assignment := name + "=" + setEscapes.Replace(token.Show(value)); {
	case value == "" && items != nil:
		b.Values = append(b.Values, release.Values{Set: name + "={" + strings.Join(items, ",") + "}"})
	case value == "":
	case asString:
		b.Values = append(b.Values, release.Values{SetString: assignment})
	default:
		b.Values = append(b.Values, release.Values{Set: assignment})
	}
}

// ReusesValues reports whether Helm gets --reuse-values.
func (e *Entry) ReusesValues() bool {
	return cmp.Or(e.Spec.Get("reuseValues"), e.State.spec.Get("helmDefaults", "reuseValues")).True()
}

// TakesOwnership reports whether Helm gets --take-ownership.
func (e *Entry) TakesOwnership() bool {
	return cmp.Or(e.Spec.Get("takeOwnership"), e.State.spec.Get("helmDefaults", "takeOwnership")).True()
}
