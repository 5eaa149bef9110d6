package chart

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	// maxSize and maxEntries bound a chart together with its dependencies.
	maxSize    = 32 << 20
	maxEntries = 20_000
	// maxDepth bounds folders and dependencies within each other.
	maxDepth = 32
)

var (
	errTooLarge = source.Limit("the chart is over the limit of %d MiB, %d files or %d levels", maxSize>>20, maxEntries, maxDepth)
)

// The errors for a chart that is not at hand.
var (
	ErrRemote     = errors.New("the chart is not in the repository, and is downloaded only with --fetch or --pull-charts")
	ErrUnknown    = errors.New("it is not known where the chart comes from")
	ErrNewAddress = errors.New("the chart comes from an address that base does not name")
	ErrPull       = errors.New("the chart cannot be pulled")
)

// address is where the versions of a chart are.
type address struct{ repository, name string }

// reference is a chart in the tree, or else in a chart repository.
type reference struct{ path, repository, name, version string }

// bundle is a chart's unparsed content: an archive, or the files of a folder.
type bundle struct {
	Archive []byte
	Files   []*loader.BufferedFile
	// Dependencies are those that `helm dependency build` would add.
	Dependencies []*bundle
	// addresses are all that it names. Only the outermost bundle has them.
	addresses []address
}

// collector collects one chart.
type collector struct {
	tree          fs.FS
	pull          PullFunc
	size, entries int
	// allowed are the only addresses that may be pulled, unless it is nil. named are those that the chart names.
	allowed, named []address
}

func (c *collector) collect(ctx context.Context, ref reference) (*bundle, error) {
	b, err := c.load(ctx, ref)
	if err == nil {
		b.addresses = c.named
	}
	return b, err
}

func (c *collector) load(ctx context.Context, ref reference) (*bundle, error) {
	from := address{ref.repository, ref.name}
	switch {
	case ref.path != "":
		return c.fromTree(ctx, ref.path, 0)
	case ref.name == "":
		return nil, ErrUnknown
	case c.pull == nil:
		return nil, ErrRemote
	case c.allowed != nil && !slices.Contains(c.allowed, from):
		return nil, ErrNewAddress
	}
	c.named = append(c.named, from)
	archive, err := c.pull(ctx, ref.repository, ref.name, ref.version)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPull, err)
	}
	return &bundle{Archive: archive}, c.count(len(archive), 0)
}

func (c *collector) count(size, depth int) error {
	if c.size, c.entries = c.size+size, c.entries+1; c.size > maxSize || c.entries > maxEntries || depth > maxDepth {
		return errTooLarge
	}
	return nil
}

func (c *collector) read(name string) ([]byte, error) {
	data, err := fs.ReadFile(c.tree, name)
	switch {
	case errors.Is(err, source.ErrTooLarge):
		return nil, errTooLarge
	case err != nil:
		return nil, fmt.Errorf("%s cannot be read", name)
	}
	return data, c.count(len(data), 0)
}

func (c *collector) fromTree(ctx context.Context, dir string, depth int) (*bundle, error) {
	if info, err := fs.Stat(c.tree, dir); err != nil || !info.IsDir() {
		archive, err := c.read(dir)
		return &bundle{Archive: archive}, err
	}
	if _, err := fs.Stat(c.tree, path.Join(dir, "Chart.yaml")); err != nil {
		return nil, fmt.Errorf("%s has no Chart.yaml", dir)
	}
	patterns, _ := fs.ReadFile(c.tree, path.Join(dir, ignore.HelmIgnore))
	rules, err := ignore.Parse(bytes.NewReader(patterns))
	if err != nil {
		return nil, fmt.Errorf("the .helmignore of %s is not valid", dir)
	}
	rules.AddDefaults()
	b := &bundle{}
	if err := c.walk(b, rules, dir, ".", depth); err != nil {
		return nil, err
	}
	return b, c.addDependencies(ctx, b, dir, depth)
}

// walk mirrors Helm's LoadDir, which follows symlinks.
func (c *collector) walk(b *bundle, rules *ignore.Rules, top, dir string, depth int) error {
	entries, _ := fs.ReadDir(c.tree, path.Join(top, dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		info, err := fs.Stat(c.tree, path.Join(top, name))
		if err != nil {
			return fmt.Errorf("%s leads out of the repository, or nowhere", path.Join(top, name))
		}
		var data []byte
		switch err = c.count(0, depth); {
		case err != nil || rules.Ignore(name, info):
		case info.IsDir():
			err = c.walk(b, rules, top, name, depth+1)
		default:
			data, err = c.read(path.Join(top, name))
			b.Files = append(b.Files, &loader.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type dependency struct{ Name, Version, Repository string }

// dependencies returns those that the first of these files with any lists.
func (b *bundle) dependencies(files ...string) []dependency {
	var listed struct{ Dependencies []dependency }
	for _, file := range b.Files {
		if slices.Contains(files, file.Name) && listed.Dependencies == nil {
			_ = yaml.Unmarshal(file.Data, &listed) // Helm's loader reports a broken file.
		}
	}
	return listed.Dependencies
}

func (b *bundle) vendors(name string) bool {
	return slices.ContainsFunc(b.Files, func(file *loader.BufferedFile) bool {
		version, isArchive := strings.CutPrefix(file.Name, "charts/"+name+"-")
		return file.Name == "charts/"+name+"/Chart.yaml" ||
			isArchive && strings.HasSuffix(version, ".tgz") && strings.ContainsAny(strings.TrimPrefix(version, "v")[:1], "0123456789")
	})
}

// addDependencies adds what is not vendored. One that cannot be had is left
// out, and matters only if the values enable it.
func (c *collector) addDependencies(ctx context.Context, b *bundle, dir string, depth int) error {
	locked := b.dependencies("Chart.lock", "requirements.lock")
	added := map[string]bool{}
	for _, wanted := range b.dependencies("Chart.yaml", "requirements.yaml") {
		if added[wanted.Name] || b.vendors(wanted.Name) || wanted.Repository == "" {
			continue
		}
		added[wanted.Name] = true
		var found *bundle
		var err error
		if local, ok := strings.CutPrefix(wanted.Repository, "file://"); ok {
			if path.IsAbs(local) || !source.ValidPath(path.Join(dir, local)) {
				continue
			}
			found, err = c.fromTree(ctx, path.Join(dir, local), depth+1)
		} else {
			if i := slices.IndexFunc(locked, func(d dependency) bool { return d.Name == wanted.Name }); i >= 0 {
				wanted.Version = locked[i].Version
			}
			found, err = c.load(ctx, reference{repository: wanted.Repository, name: wanted.Name, version: wanted.Version})
		}
		if errors.Is(err, errTooLarge) {
			return err
		}
		if err == nil {
			b.Dependencies = append(b.Dependencies, found)
		}
	}
	return nil
}
