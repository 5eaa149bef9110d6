// Package config reads .helmguard.yaml.
package config

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// Config is a checked configuration. The zero Config holds the defaults.
type Config struct {
	Ignore []string
	Rules  rules.Settings
	// Standing is the part that declares what may be replaced.
	Standing policy.Standing
	// Flux and Terraform are nil where the file has no such section.
	Flux      *Flux
	Terraform *Terraform
}

// Flux holds what the repository does not say about its Flux clusters.
type Flux struct {
	Roots   []FluxRoot
	Vars    map[string]string
	Version string
}

// FluxRoot is the folder that one cluster syncs.
type FluxRoot struct {
	Name, Path string
	// Source is the folder that the cluster's source is built from.
	Source  string
	Vars    map[string]string
	Version string
}

// Terraform lists the roots, where finding them is not enough.
type Terraform struct {
	Roots []TerraformRoot
}

// TerraformRoot is one root in one environment.
type TerraformRoot struct {
	Path     string
	VarFiles []string
}

// Names are the places where a configuration is looked for, in order.
var Names = []string{".helmguard.yaml", ".helmguard.yml", ".github/helmguard.yaml", ".github/helmguard.yml"}

// Load reads the configuration of a tree, or returns the defaults.
func Load(tree fs.FS) (*Config, error) {
	for _, name := range Names {
		data, err := fs.ReadFile(tree, name)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, source.ErrSubmodule) {
			if _, err := fs.Lstat(tree, name); err == nil {
				return nil, fmt.Errorf("%s is a symlink that leads to no file in the repository: replace it by the file", name)
			}
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading the configuration: %w", err)
		}
		return Parse(name, data)
	}
	return &Config{}, nil
}

// Ignored reports whether a path, or a folder above it, matches `ignore`.
func (c *Config) Ignored(path string) bool {
	for _, pattern := range c.Ignore {
		if doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path) {
			return true
		}
	}
	return false
}

// Settings returns the rule settings, with `protect` applied.
func (c *Config) Settings() rules.Settings {
	settings := c.Rules
	settings.Protected = func(r *release.Release) bool { return c.Standing.Protects(r) }
	return settings
}
