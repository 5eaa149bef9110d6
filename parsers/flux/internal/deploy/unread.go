package deploy

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// UnreadInput is something that a cluster applies, or applies by, and that cannot be read.
type UnreadInput struct {
	Applier *Applier
	// Key is equal for the same thing on both sides. Name is for people.
	Key, Name string
	// Version is the revision that is asked for, and State whatever else tells two apart.
	Version, State string
	// Settings holds, by its name, each setting here that could move a release in it.
	Settings map[string]string
	// Content is set where its coming or going brings or takes objects.
	Content bool
	// At is where it is named. Object, if set, is what names it.
	At     release.Location
	Object *AppliedObject
	// Reason says in a sentence why it is not read.
	Reason string
	// Fetchable is set where a flag could have it read. Err is why that failed, where one asked for it.
	Fetchable bool
	Err       error
}

// UnreadInputs lists what the cluster's appliers that build cannot read.
func (c *Cluster) UnreadInputs() []*UnreadInput {
	hasUnknownIdentity := map[*Applier]bool{}
	for _, r := range c.Releases {
		if token.In(r.namespace + r.name + r.storage + r.KubeConfig) {
			for applier := r.Applier(); applier != nil; applier = applier.Parent {
				hasUnknownIdentity[applier] = true
			}
		}
	}
	var all []*UnreadInput
	for _, applier := range c.Appliers {
		if applier.Failure() != nil || applier.Plan == nil && namesCRDs().MatchString("/"+applier.Spec.Text("path")) {
			continue
		}
		own := slices.Concat(c.unreadSources(applier), c.unreadRemotes(applier))
		if applier.Unreadable != "" && applier.Plan == nil || applier.Partial && applier.ID.Kind == kinds.ResourceSet {
			own = append(own, c.unreadApplier(applier))
		}
		if hasUnknownIdentity[applier] && len(applier.absent) > 0 {
			own = append(own, &UnreadInput{
				Key: "variables", Name: "the variables of " + applier.String(), Version: token.Show(strings.Join(applier.absent, ", ")), Object: applier.Object,
				Reason: "A release takes its identity from variables that only the cluster holds.",
			})
		}
		for _, u := range own {
			u.Applier = applier
		}
		all = append(all, own...)
	}
	return all
}

// unreadApplier is for an applier of which some or all objects are not known.
func (c *Cluster) unreadApplier(applier *Applier) *UnreadInput {
	u := &UnreadInput{
		Key: "applier", Name: applier.String(), Content: applier.Unreadable != "", Object: applier.Object, Settings: applier.variableSettings(),
		Reason: fmt.Sprintf("What it applies is not read: %s.", cmp.Or(applier.Unreadable, "some inputs are known only in the cluster")),
	}
	if applier.ID.Kind == kinds.Kustomization {
		content := c.open(c.Find(sourceRef(applier.ID, applier.Spec.Get("sourceRef"))))
		u.Fetchable, u.Err = content != nil, content.Failure()
	}
	fields := []string{"sourceRef", "targetNamespace", "namePrefix", "nameSuffix", "components"}
	if applier.ID.Kind == kinds.ResourceSet {
		fields = []string{"inputs", "inputsFrom", "inputStrategy", "resources", "resourcesTemplate", "steps"}
		if applier.Unreadable == "" {
			// The inputs that are known show what an edit of the templates does.
			fields = []string{"inputsFrom"}
		}
		for _, provider := range applier.Variables {
			for _, field := range []string{"type", "url", "defaultValues", "filter", "skip", "selectors"} {
				u.Settings["inputsFrom"] += provider.Node.Get("spec", field).Flow()
			}
		}
	}
	for _, field := range fields {
		u.Settings[field] += applier.Spec.Get(field).Flow()
	}
	spec := buildSpec(applier.Spec)
	u.Settings["path"], u.Settings["kubeConfig"] = artifact.Clean(spec.Path), applier.KubeConfig
	u.Settings["patches"] = c.Repository.evaluator.Builder.PatchedIdentities(slices.Concat(spec.Patches, spec.JSONPatches))
	return u
}

// nameLike matches what can be a part of a name, and is no address or number.
var nameLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9.-]*[a-z][a-z0-9.-]*$`) })

// variableSettings returns the variables that could end up in a name. It leaves
// out those of Secrets, which change with every new password.
func (u *Applier) variableSettings() map[string]string {
	settings := map[string]string{}
	for _, from := range u.Variables {
		if from.Kind == kinds.ConfigMap {
			for name, value := range from.Data() {
				settings[name] = value
			}
		}
	}
	for name, value := range u.Spec.Get("postBuild", "substitute").Entries() {
		settings[name] = value.Text()
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return !nameLike().MatchString(value) })
	settings["substituteFrom"] = strings.Join(u.absent, " ")
	return settings
}

// unreadSources returns the other repositories behind an applier's source, and for an entry point the source itself.
func (c *Cluster) unreadSources(applier *Applier) []*UnreadInput {
	const reason = "A Kustomization applies that revision, and it is not read."
	if applier.IsEntryPoint() {
		spec := c.ownSourceSpec()
		if !c.Root.UsesFlux() || spec.Text("url")+spec.Text("bucketName") == "" {
			return nil
		}
		own := &UnreadInput{
			Key: "own", Name: "the source of cluster " + c.Root.Name, Version: revisionOf(spec), State: plainURL(spec.Text("url")),
			Settings: contentSettings(spec), Object: c.Find(c.ownSource), At: release.Location{Path: c.Root.File}, Reason: reason,
		}
		// What these two leave out of this repository is known.
		delete(own.Settings, "ignore")
		delete(own.Settings, "sparseCheckout")
		if source.ID(c.Repository.Tree, ".gitmodules") == "" {
			delete(own.Settings, "recurseSubmodules")
		}
		return append(c.unreadComponents(), own)
	}
	ref := sourceRef(applier.ID, applier.Spec.Get("sourceRef"))
	refs := []Ref{ref}
	if found := c.Find(ref); found != nil {
		for _, include := range found.Node.Items("spec", "include") {
			refs = append(refs, includedRef(ref, include))
		}
	}
	if ref.Kind == kinds.ExternalArtifact {
		refs = append(refs, c.sourcesOfArtifact(ref)...)
	}
	var all []*UnreadInput
	for _, ref := range refs {
		if found := c.Find(ref); found != nil && ref != c.ownSource && c.planner(ref) == nil {
			spec, content := found.spec(), c.open(found)
			all = append(all, &UnreadInput{
				Key: fmt.Sprint(ref.Kind, ref), Name: fmt.Sprintf("%s %s", ref.Kind, ref), Object: found, Reason: reason, Fetchable: content != nil, Err: content.Failure(),
				Version: revisionOf(spec), State: plainURL(spec.Text("url")), Settings: contentSettings(spec),
			})
		}
	}
	return all
}

// contentSettings returns the fields, beside its address and ref, that decide what a source holds.
func contentSettings(spec yamlnode.Node) map[string]string {
	settings := map[string]string{"semverFilter": spec.Text("ref", "semverFilter")}
	for _, field := range []string{"ignore", "sparseCheckout", "include", "layerSelector", "endpoint", "bucketName", "prefix"} {
		if value := spec.Get(field); value.Exists() {
			settings[field] = value.Flow()
		}
	}
	if spec.True("recurseSubmodules") {
		settings["recurseSubmodules"] = "true"
	}
	return settings
}

// sourcesOfArtifact returns the sources that a generator copies into an artifact.
func (c *Cluster) sourcesOfArtifact(ref Ref) []Ref {
	var refs []Ref
	for _, generator := range c.lookupAll(kinds.ArtifactGenerator, ref) {
		aliases := map[string]bool{}
		for _, item := range generator.Node.Items("spec", "artifacts") {
			for _, rule := range item.Items("copy") {
				alias, _, _ := strings.Cut(strings.TrimPrefix(rule.Text("from"), "@"), "/")
				aliases[alias] = aliases[alias] || item.Text("name") == ref.Name || strings.Contains(item.Text("name"), "{")
			}
		}
		for _, item := range generator.Node.Items("spec", "sources") {
			if aliases[item.Text("alias")] {
				refs = append(refs, sourceRef(generator.Ref, item))
			}
		}
	}
	return refs
}

// revisionOf returns the ref that decides what a source holds.
func revisionOf(spec yamlnode.Node) string {
	if spec.Get("bucketName").Exists() {
		return ""
	}
	if !strings.HasPrefix(spec.Text("url"), "oci://") {
		return token.Show(revision(spec))
	}
	ref := spec.Get("ref")
	return token.Show(cmp.Or(ref.Text("digest"), ref.Text("semver"), ref.Text("tag"), "latest"))
}

// namesCRDs matches a URL or a path that says it holds CustomResourceDefinitions, and so no release.
var namesCRDs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[/._-]crds?([/._-]|$)`) })

// unreadRemotes returns the remote bases, submodules and encrypted files of an applier's build.
func (c *Cluster) unreadRemotes(applier *Applier) []*UnreadInput {
	if applier.Plan == nil {
		return nil
	}
	var all []*UnreadInput
	settings := sync.OnceValue(func() map[string]string {
		settings := applier.variableSettings()
		maps.Copy(settings, c.Repository.evaluator.Builder.RemoteSettings(applier.Plan))
		settings["kubeConfig"] = applier.KubeConfig
		return settings
	})
	for _, remote := range applier.Plan.Remotes() {
		if namesCRDs().MatchString(remote.URL) {
			continue
		}
		u := &UnreadInput{Key: source.Unversioned(remote.Path), Name: remote.Path, Content: true, At: remote.At, Fetchable: remote.URL != "", Err: remote.Err, Reason: "It is in another repository, and is not read."}
		if submodule := source.SubmoduleOf(c.Repository.Tree, remote.Path); submodule != "" {
			u.Version, u.Reason = fmt.Sprintf("%.12s", source.ID(c.Repository.Tree, submodule)), "It is in a git submodule, and is not read."
			if i := slices.IndexFunc(c.Origins(), func(o *Origin) bool { return o.At.Path == submodule }); i >= 0 {
				u.Fetchable, u.Err = true, c.Origins()[i].Err
			}
		} else if remote.URL != "" {
			u.Key, u.Name, u.State = source.VersionInURL().ReplaceAllString(remote.URL, "*"), remote.URL, remote.URL
			u.Version, u.Reason = cmp.Or(remote.Ref, source.VersionInURL().FindString(remote.URL)), "Remote content is not fetched."
		}
		if u.At.Path == "" {
			u.At.Path = cmp.Or(source.SubmoduleOf(c.Repository.Tree, remote.Path), remote.Path)
		}
		if remote.Objects {
			u.Settings = settings()
		}
		all = append(all, u)
	}
	for _, gap := range applier.result.gaps {
		if gap.Reason == manifest.Encrypted {
			all = append(all, &UnreadInput{
				Key: source.Unversioned(gap.Path), Name: gap.Path, State: source.ID(c.Repository.Tree, gap.Path), Content: true,
				At: release.Location{Path: gap.Path}, Reason: "The file is encrypted.",
			})
		}
	}
	return all
}
