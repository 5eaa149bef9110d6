// Package catalog holds what is known about registry modules without reading them:
// a short stand-in for each module that makes a cluster or a release.
package catalog

import (
	"bytes"
	"embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

//go:embed modules/*.tf
var standInFiles embed.FS

type standIn struct {
	// pattern matches a [Package].
	pattern, file string
	installs      bool
	// oldest and newest are the versions between which the module's source agrees with the stand-in.
	oldest, newest string
}

var standIns = []standIn{
	{"aws-ia/eks-blueprints-addon/aws", "eks-blueprints-addon.tf", true, "1.0.0", "1.1.1"},
	{"aws-ia/eks-blueprints-addons/aws", "eks-blueprints-addons.tf", true, "1.0.0", "1.24.3"},
	{"aws-ia/eks-data-addons/aws", "eks-data-addons.tf", true, "1.2.9", "1.38.0"},
	{"terraform-module/release/helm", "release.tf", true, "2.7.0", "2.9.1"},
	{"cloudposse/helm-release/aws", "helm-release.tf", true, "0.4.3", "0.10.1"},
	// Each add-on has versions of its own. These are those of external-dns.
	{"lablabs/eks-*/aws", "lablabs.tf", true, "1.0.1", "3.0.0"},
	{"terraform-aws-modules/eks/aws", "eks.tf", false, "8.2.0", "21.19.0"},
	{"terraform-google-modules/kubernetes-engine/google", "kubernetes-engine.tf", false, "5.1.1", "44.2.0"},
	{"terraform-google-modules/kubernetes-engine/google//modules/gke-*-cluster", "gke-cluster.tf", false, "38.0.0", "44.2.0"},
	{"terraform-google-modules/kubernetes-engine/google//modules/*-cluster", "kubernetes-engine.tf", false, "5.1.1", "44.2.0"},
	{"terraform-google-modules/kubernetes-engine/google//modules/*-cluster-update-variant", "kubernetes-engine.tf", false, "5.1.1", "44.2.0"},
	{"azure/aks/azurerm", "aks.tf", false, "4.1.0", "11.5.0"},
}

var (
	defaultRegistry = regexp.MustCompile(`^registry\.(terraform\.io|opentofu\.org)/`)
	// The registry publishes OWNER/terraform-PROVIDER-NAME as OWNER/NAME/PROVIDER.
	onGitHub = regexp.MustCompile(`^(?:git::)?(?:https://|ssh://)?(?:git@)?github\.com[:/]([^/]+)/terraform-([a-z0-9]+)-([^/.]+)(?:\.git)?/?(//.*)?$`)
)

// Package returns a module's source without its version, and equal for the
// usual spellings of one module.
func Package(source string) string {
	source, _, _ = strings.Cut(strings.ToLower(source), "?")
	source = onGitHub.ReplaceAllString(source, "$1/$3/$2$4")
	source = strings.TrimPrefix(strings.TrimPrefix(source, "git::"), "https://")
	return strings.TrimRight(strings.Replace(defaultRegistry.ReplaceAllString(source, ""), ".git", "", 1), "/")
}

func standInFor(source string) standIn {
	name := Package(source)
	for _, known := range standIns {
		if matches, _ := path.Match(known.pattern, name); matches {
			return known
		}
	}
	return standIn{}
}

// Installs reports whether a source is a known module that makes releases.
func Installs(source string) bool { return standInFor(source).installs }

var (
	parsed      memo.Map[string, *config.Module]
	knownInputs memo.Map[string, []string]
)

// StandIn returns a module that behaves like a known one at a ref or under a constraint,
// and nil for any other. A stand-in declares only the variables that have a default;
// the rest are null when they are not given. It is told its version as local.major, and a
// line that ends in "# since N" is left out before that version.
func StandIn(source, wanted string) *config.Module {
	known := standInFor(source)
	name := known.file
	if name == "" || !known.covers(wanted) {
		return nil
	}
	major := known.major(wanted)
	return parsed.Get(fmt.Sprint(name, major), func() *config.Module {
		text, _ := standInFiles.ReadFile("modules/" + name)
		for _, line := range laterLine.FindAllSubmatch(text, -1) {
			if since, _ := strconv.Atoi(string(line[1])); major < since {
				text = bytes.Replace(text, line[0], nil, 1)
			}
		}
		text = fmt.Appendf(text, "locals { major = %d }\n", major)
		switch name {
		case "eks-blueprints-addons.tf":
			text = append(text, addOnBlocks(addOnCall, addOns)...)
		case "eks-data-addons.tf":
			text = append(text, addOnBlocks(dataAddOnRelease, dataAddOns)...)
		}
		return config.NewModule(name, []string{name}, func(string) *config.File { return config.Parse(name, "", text) })
	})
}

var (
	laterLine   = regexp.MustCompile(`(?m)^.* # since (\d+)$`)
	usedInput   = regexp.MustCompile(`\bvar\.(\w+)`)
	inPlaceList = regexp.MustCompile(`(?s)in_place = <<-END(.*)END`)
)

// KnowsInput reports whether the stand-in of a cluster module passes an input on, or
// lists it under local.in_place, as one that cannot replace the cluster.
func KnowsInput(source, input string) bool {
	name := standInFor(source).file
	patterns := knownInputs.Get(name, func() (patterns []string) {
		text, _ := standInFiles.ReadFile("modules/" + name)
		for _, match := range slices.Concat(usedInput.FindAllSubmatch(text, -1), inPlaceList.FindAllSubmatch(text, -1)) {
			patterns = append(patterns, strings.Fields(string(match[1]))...)
		}
		return patterns
	})
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, input)
		return matches
	})
}

// cloudOnly matches the modules that make only cloud resources or names.
var cloudOnly = regexp.MustCompile(`^(hashicorp/(dir|subnets)/|azure/naming/|cloudposse/[^/]*/(aws|null)\b)`)

// serviceModule matches a module of a registry by its main provider, where that is
// a service in which no cluster runs.
var serviceModule = regexp.MustCompile(`^([^/]+/)?[\w-]+/[\w-]+/(tfe|github|gitlab|azuredevops|cloudflare|fastly|okta|auth0|azuread|` +
	`datadog|newrelic|pagerduty|opsgenie|sentry|snowflake)(//|$)`)

// Unrelated reports whether a source is known to make no release.
func Unrelated(source string) bool {
	name := Package(source)
	return strings.HasPrefix(name, "terraform-aws-modules/") || strings.HasPrefix(name, "terraform-google-modules/") ||
		(cloudOnly.MatchString(name) || serviceModule.MatchString(name)) && !MentionsKubernetes(name)
}

var kubernetesWord = regexp.MustCompile(`helm|chart|k8s|kube|addon|(^|[^a-z])(eks|gke|aks)([^a-z]|$)`)

// MentionsKubernetes reports whether a source's name hints at what runs in a cluster.
func MentionsKubernetes(source string) bool { return kubernetesWord.MatchString(Package(source)) }
