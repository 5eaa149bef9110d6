// Package config reads .helmguard.yaml.
package config

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd"
	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/parsers/helmfile"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// Config is a checked configuration. The zero Config holds the defaults.
type Config struct {
	Ignore []string
	Rules  rules.Settings
	// Standing is the part that declares what may be replaced.
	Standing policy.Standing
	// The options of a tool are nil where the file has no such section. They hold
	// only what it says, and so neither Ignore nor File.
	Flux      *flux.Options
	Terraform *terraform.Options
	ArgoCD    *argocd.Options
	Helmfile  *helmfile.Options
	// FetchHosts are the hosts that may be contacted beside those that the repository names.
	FetchHosts []string
}

// Names are the paths at which a configuration is looked for, in order.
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
