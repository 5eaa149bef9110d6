package deploy

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// Version is what is known of a cluster's Flux. The controller decides what a
// change does, whatever apiVersion a file has.
type Version struct {
	// lowest and highest are 100 times the major version, plus the minor.
	lowest, highest int
	// strict is set where an unset variable certainly fails a build.
	strict bool
	// RetriesByDefault is set where a failed upgrade may just be retried, unless its release says otherwise.
	RetriesByDefault bool
}

// The versions of Flux that changed its behaviour.
const (
	kustomize5From = 200
	reinstallsFrom = 202
	// strictConfigurationsFrom has kustomize-controller v1.3, with kustomize api v0.17.
	strictConfigurationsFrom = 203
	strictGateFrom           = 203
	strictFrom               = 209
	inPlaceFrom              = 209
	anyVersion               = math.MaxInt
)

// Reinstalls reports whether the controller certainly uninstalls a release whose identity changes.
func (v Version) Reinstalls() bool { return v.lowest >= reinstallsFrom }

// Orphans reports whether it certainly leaves such a release behind.
func (v Version) Orphans() bool { return v.highest < reinstallsFrom }

// MayUpdateInPlace reports whether chartNameChangeStrategy may be understood.
func (v Version) MayUpdateInPlace() bool { return v.highest >= inPlaceFrom }

// UpdatesInPlace reports whether it certainly is.
func (v Version) UpdatesInPlace() bool { return v.lowest >= inPlaceFrom }

// Dialect returns the kustomize that builds for this Flux, and today's where that is not certain.
func (v Version) Dialect() kustomize.Dialect {
	switch {
	case v.highest < kustomize5From:
		return kustomize.Version4
	case v.highest < strictConfigurationsFrom:
		return kustomize.Version53
	default:
		return kustomize.Current
	}
}

// parseVersion reads a version or a range, which means its newest release.
func parseVersion(text string) (Version, bool) {
	text = strings.TrimSpace(text)
	parts := append(strings.Split(strings.TrimLeft(text, "v=~^> "), "."), "")
	major, err := strconv.Atoi(parts[0])
	if err != nil {
		return Version{}, false
	}
	minor, err := strconv.Atoi(parts[1])
	if err != nil || strings.ContainsAny(text, "^>") {
		// Which release was the newest when the commit was made is not known.
		return Version{lowest: reinstallsFrom, highest: anyVersion}, true
	}
	return Version{lowest: major*100 + minor, highest: major*100 + minor}, true
}

// versionOfController maps helm-controller's version to Flux's.
func versionOfController(image string) (Version, bool) {
	image, _, _ = strings.Cut(image, "@")
	controller, ok := parseVersion(image[strings.LastIndex(image, ":")+1:])
	flux := reinstallsFrom - 1
	switch {
	case controller.highest >= 100:
		flux = min(controller.highest, 199) - 100 + 203
	case controller.highest >= 37:
		flux = reinstallsFrom
	}
	return Version{lowest: flux, highest: flux}, ok
}

func (c *Cluster) findVersion() Version {
	version, ok := parseVersion(cmp.Or(c.configuredVersion(), c.Repository.options.Version, c.commentedVersion()))
	for _, object := range c.Objects {
		if !ok && object.Ref.KubeConfig == "" {
			version, ok = versionIn(object)
		}
	}
	if !ok {
		version, ok = parseVersion(c.Root.Version)
	}
	if !ok {
		version = Version{highest: anyVersion}
		for _, object := range c.Objects {
			if object.Kind == kinds.HelmRelease && !strings.HasSuffix(object.APIVersion, "/v2beta1") {
				version.lowest = reinstallsFrom
			}
		}
	}
	switch on, set, certain := c.gate(discover.StrictSubstitution); {
	case on && certain:
		version.strict = version.highest >= strictGateFrom
	case on || !set:
		version.strict = version.lowest >= strictFrom
	}
	version.RetriesByDefault, _, _ = c.gate(discover.RetryByDefault)
	return version
}

func (c *Cluster) configuredVersion() string {
	if c.Root.Kind == Configured {
		return c.Root.Version
	}
	return ""
}

// commentedVersion reads the head of a gotk-components.yaml in the cluster's entry point.
func (c *Cluster) commentedVersion() string {
	for _, file := range c.Repository.filesWith(discover.GotkComponents) {
		// An inferred root is a list of files, which has no reason to hold this one.
		beside := len(c.Root.Files) > 0 && source.Under(file.Path, c.Root.Folder())
		if plan := c.Appliers[0].Plan; beside || plan != nil && plan.ReadsAny(func(read string) bool { return read == file.Path }) {
			return file.Version
		}
	}
	return ""
}

func versionIn(object *AppliedObject) (Version, bool) {
	labels := object.Node.Get("metadata", "labels")
	switch {
	case object.Kind == kinds.FluxInstance:
		return parseVersion(object.Node.Text("spec", "distribution", "version"))
	case object.Kind == kinds.Namespace && (object.Name == bootstrapName || labels.Text("app.kubernetes.io/part-of") == "flux"):
		return parseVersion(labels.Text("app.kubernetes.io/version"))
	case object.Kind != kinds.Controller:
		return Version{}, false
	}
	complete, _ := object.Complete()
	for _, container := range complete.Items("spec", "template", "spec", "containers") {
		if image := container.Text("image"); strings.Contains(image, "helm-controller:") {
			return versionOfController(image)
		}
	}
	return parseVersion(labels.Text("app.kubernetes.io/version"))
}
