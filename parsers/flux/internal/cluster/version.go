package cluster

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/parsers/flux/internal/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/survey"
)

// Version is what is known of a cluster's Flux. The controller decides what a
// change does, whatever apiVersion a file has.
type Version struct {
	// lowest and highest are 100 times the major version, plus the minor.
	lowest, highest int
	// strict is set where an unset variable certainly fails a build.
	strict bool
}

// The versions of Flux that changed its behaviour.
const (
	reinstallsFrom = 202
	strictFrom     = 209
	inPlaceFrom    = 209
	anyVersion     = math.MaxInt
)

// Reinstalls reports whether the controller certainly uninstalls a release whose identity changes.
func (v Version) Reinstalls() bool { return v.lowest >= reinstallsFrom }

// Orphans reports whether it certainly leaves such a release behind.
func (v Version) Orphans() bool { return v.highest < reinstallsFrom }

// MayUpdateInPlace reports whether chartNameChangeStrategy may be understood.
func (v Version) MayUpdateInPlace() bool { return v.highest >= inPlaceFrom }

// UpdatesInPlace reports whether it certainly is.
func (v Version) UpdatesInPlace() bool { return v.lowest >= inPlaceFrom }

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
	version, ok := parseVersion(cmp.Or(c.configuredVersion(), c.Fleet.options.Version))
	for _, object := range c.Objects {
		if !ok && object.Ref.Remote == "" {
			version, ok = c.versionIn(object)
		}
	}
	if !ok {
		version, ok = parseVersion(c.Root.Version)
	}
	if !ok {
		version = Version{highest: anyVersion}
		for _, object := range c.Objects {
			if object.Role == manifest.HelmRelease && !strings.HasSuffix(object.APIVersion, "/v2beta1") {
				version.lowest = reinstallsFrom
			}
		}
	}
	version.strict = version.lowest >= strictFrom && len(c.Fleet.marked(survey.Lax)) == 0
	return version
}

func (c *Cluster) configuredVersion() string {
	if c.Root.Kind == Configured {
		return c.Root.Version
	}
	return ""
}

func (c *Cluster) versionIn(object *Placed) (Version, bool) {
	switch object.Role {
	case manifest.FluxInstance:
		return parseVersion(object.Node.Text("spec", "distribution", "version"))
	case manifest.Namespace, manifest.Controller:
		labels := object.Node.Get("metadata", "labels")
		if labels.Text("app.kubernetes.io/part-of") == "flux" {
			if version, ok := parseVersion(labels.Text("app.kubernetes.io/version")); ok {
				return version, true
			}
		}
		if object.Doc != nil && c.Fleet.loader.Surveys.File(c.Fleet.Tree, object.Path).Has(survey.Components) {
			_, rest, _ := strings.Cut(c.Fleet.Read(object.Path).Text, "# Flux Version:")
			line, _, _ := strings.Cut(rest, "\n")
			if version, ok := parseVersion(line); ok {
				return version, true
			}
		}
		if object.Role == manifest.Controller {
			whole, _ := object.Whole()
			for _, container := range whole.Items("spec", "template", "spec", "containers") {
				if image := container.Text("image"); strings.Contains(image, "helm-controller:") {
					return versionOfController(image)
				}
			}
		}
	default:
	}
	return Version{}, false
}
