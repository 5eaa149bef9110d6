// Package appset generates the Applications of an ApplicationSet. It mirrors
// GenerateApplications of Argo CD v3.5, and the generators that need no server.
package appset

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/gotemplate"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// MaxApplications bounds the parameters that all generators of one set make.
const MaxApplications = 20_000

// Finalizer makes the deletion of an Application delete its objects.
const Finalizer = "resources-finalizer.argocd.argoproj.io"

// Inputs are what generators read.
type Inputs struct {
	Tree  fs.FS
	Files *manifest.Cache
	// Repository returns the folder of the tree that holds a git generator's repository, and false if none does.
	Repository func(generator yamlnode.Node) (top string, ok bool)
	Clusters   []Cluster
}

// Result is what a set generates. With Err, the controller changes no Application.
type Result struct {
	Applications []Application
	Unknown      []Unknown
	// UsesClusters is set where other Clusters may give another result.
	UsesClusters bool
	Err          *source.Error
}

// Application is a generated one.
type Application struct {
	Node yamlnode.Node
	Origin
	// Unseen is set where it stands for any number of Applications, since a generator is not known.
	Unseen bool
}

// Origin is what in the repository an Application is generated from, beside its set.
type Origin struct {
	// Path is the folder or the file that a git generator has matched, if any.
	Path string
	// Files are those that have given parameters.
	Files []string
}

// Unknown is a part of a set whose effect is not known offline.
type Unknown struct {
	// Key is where it is written, such as pullRequest, and Text is equal while it means the same.
	Key, Text string
}

// set is one run of the controller.
type set struct {
	Inputs
	Result
	spec       yamlnode.Node
	goTemplate bool
	engine     gotemplate.Engine
	templates  map[[2]string]*gotemplate.Template
	missingKey string
	made       int
}

// Generate takes the spec of an ApplicationSet.
func Generate(spec yamlnode.Node, inputs Inputs) Result {
	s := &set{Inputs: inputs, spec: spec, goTemplate: spec.True("goTemplate"), templates: map[[2]string]*gotemplate.Template{}, missingKey: missingKey(spec)}
	if s.goTemplate {
		s.engine = gotemplate.Engine{Functions: functions(), FollowsUnknowns: true}
	}
	for _, generator := range spec.Items("generators") {
		if err := s.addApplications(generator); err != nil {
			located, ok := errors.AsType[*source.Error](err)
			if !ok {
				located = source.NewError(release.Location{}, err)
			}
			return Result{Err: located, UsesClusters: s.UsesClusters}
		}
	}
	return s.Result
}

func (s *set) addApplications(generator yamlnode.Node) error {
	all, err := s.generate(generator, 0)
	if err != nil {
		return err
	}
	_, settings := kindOf(generator)
	template := s.spec.Get("template").Merged(withoutEmpty(settings.Get("template")))
	for _, p := range all {
		node, err := s.application(template, p)
		if err != nil {
			return err
		}
		s.Applications = append(s.Applications, Application{node, p.Origin, p.unseen != nil})
	}
	return nil
}

// withoutEmpty drops what a generator's template leaves at its zero value, which overrides nothing.
func withoutEmpty(node yamlnode.Node) yamlnode.Node {
	if !node.IsMapping() {
		if !node.Exists() || len(node.Content) == 0 && (node.Value == "" || node.Value == "false") {
			return yamlnode.Node{}
		}
		return node
	}
	for key, value := range node.Entries() {
		node = node.With(withoutEmpty(value), key)
	}
	return node
}

func (s *set) application(template yamlnode.Node, p parameters) (yamlnode.Node, error) {
	node, err := s.renderAll(template, p)
	if err != nil {
		return node, err
	}
	finalizers := node.Items("metadata", "finalizers")
	if len(finalizers) == 0 && !s.spec.True("syncPolicy", "preserveResourcesOnDeletion") {
		finalizers = append(finalizers, yamlnode.String(Finalizer))
	}
	if text := s.spec.Text("templatePatch"); text != "" {
		patch, err := s.patch(text, p)
		if err != nil {
			return node, err
		}
		// Of an Application's lists, a strategic merge joins only this one.
		node, finalizers = node.Merged(patch), append(finalizers, patch.Items("metadata", "finalizers")...)
		if patched := patch.Get("metadata", "finalizers"); patched.Node != nil && !patched.Exists() {
			finalizers = nil
		}
	}
	return node.With(yamlnode.List(finalizers...), "metadata", "finalizers"), nil
}

func (s *set) patch(text string, p parameters) (yamlnode.Node, error) {
	result, err := s.execute(text, p, s.missingKey)
	if result.Guessed {
		s.addUnknown("templatePatch", text)
	}
	if err != nil {
		return yamlnode.Node{}, err
	}
	file := manifest.Parse([]byte(result.Text))
	switch patch := file.First(); {
	case file.Err.IsLimit():
		return patch, file.Err
	case file.Err == nil && (patch.Node == nil || patch.IsMapping()):
		return patch.LastKeyWins(), nil
	case result.Guessed:
		return yamlnode.Node{}, nil
	default:
		return patch, errors.New("its templatePatch does not give a YAML mapping")
	}
}

func (s *set) addUnknown(key, text string) {
	if unknown := (Unknown{key, text}); !slices.Contains(s.Unknown, unknown) {
		s.Unknown = append(s.Unknown, unknown)
	}
}
