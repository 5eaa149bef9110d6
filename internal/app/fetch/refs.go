package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	goversion "github.com/hashicorp/go-version"

	"github.com/helmguard/helmguard/release"
)

const tagPrefix, branchPrefix = "refs/tags/", "refs/heads/"

// refs holds object ids by their full names.
type refs map[string]string

// parseRefs reads lines of an id and a name.
func parseRefs(text string) refs {
	all := refs{}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) == 2 && commitID.MatchString(fields[0]) {
			all[fields[1]] = fields[0]
		}
	}
	return all
}

var (
	commitID    = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	shortCommit = regexp.MustCompile(`^[0-9a-f]{4,64}$`)
)

// revision is what a source means in one repository.
type revision struct {
	// name is a ref's, and empty for a commit. The id of that may be abbreviated.
	name, id string
}

// version is what people call it.
func (r revision) version() string {
	return cmp.Or(shortRef(r.name), fmt.Sprintf("%.12s", r.id))
}

func shortRef(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, branchPrefix), tagPrefix)
}

// choose finds a source's ref. Like git, it takes a short name for a tag before a branch.
func (all refs) choose(source release.Source) (revision, error) {
	if source.Range != "" || source.Kind == release.RegistrySource {
		var tags []string
		for name := range maps.Keys(all) {
			if tag, ok := strings.CutPrefix(name, tagPrefix); ok {
				tags = append(tags, tag)
			}
		}
		tag, err := newest(tags, source)
		return revision{tagPrefix + tag, all[tagPrefix+tag]}, err
	}
	for _, name := range []string{cmp.Or(source.Ref, "HEAD"), tagPrefix + source.Ref, branchPrefix + source.Ref} {
		if all[name] != "" {
			return revision{name, all[name]}, nil
		}
	}
	if shortCommit.MatchString(source.Ref) {
		return revision{id: source.Ref}, nil
	}
	return revision{}, lacksRef(source)
}

func lacksRef(source release.Source) error {
	return fmt.Errorf("its repository has no %s", cmp.Or(shortRef(source.Ref), "default branch"))
}

var errRange = errors.New("its version range is not valid")

// newest returns the highest version that a source's range allows, by Terraform's rules for a module and else by Flux's.
func newest(tags []string, source release.Source) (string, error) {
	allows, err := fluxRange(source)
	if source.Kind == release.RegistrySource {
		allows, err = terraformRange(source.Range)
	}
	if err != nil {
		return "", errRange
	}
	best, bestTag := (*semver.Version)(nil), ""
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		if v, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v")); err == nil && allows(tag, v) && (best == nil || !v.LessThan(best)) {
			best, bestTag = v, tag
		}
	}
	if best == nil {
		return "", fmt.Errorf("its repository has no version that matches %s", cmp.Or(source.Range, "any release"))
	}
	return bestTag, nil
}

func fluxRange(source release.Source) (func(string, *semver.Version) bool, error) {
	constraint, err := semver.NewConstraint(source.Range)
	filter, errFilter := regexp.Compile(source.Filter)
	return func(tag string, v *semver.Version) bool { return filter.MatchString(tag) && constraint.Check(v) }, cmp.Or(err, errFilter)
}

// terraformRange takes a prerelease only where it is asked for exactly.
func terraformRange(text string) (func(string, *semver.Version) bool, error) {
	constraint, err := goversion.NewConstraint(cmp.Or(text, ">= 0"))
	return func(tag string, v *semver.Version) bool {
		parsed, err := goversion.NewVersion(tag)
		return err == nil && constraint.Check(parsed) && (v.Prerelease() == "" || exactVersion(text) == v.String())
	}, err
}

// exactVersion returns the one version that a range allows, or "".
func exactVersion(text string) string {
	if text = strings.TrimLeft(strings.TrimSpace(text), "= v"); isExact(text) {
		return text
	}
	return ""
}

// isPinned reports whether a tag is taken to stay where it is. One without a digit, such as stable, is made to move.
func isPinned(tag string) bool { return strings.ContainsAny(tag, "0123456789") }
