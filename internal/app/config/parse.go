package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/suggest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// Parse reads a configuration, and reports every fault in it at once. The name
// is used in messages.
func Parse(name string, data []byte) (*Config, error) {
	config := &Config{Standing: policy.Standing{Source: name}}
	r := &reader{name: name}
	decoder := yaml.NewDecoder(bytes.NewReader(source.Text(data)))
	for seen := false; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s is not valid YAML: %s", name, strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if seen {
			r.fail(document.Content[0], "a second document is not read: merge it into the first")
		}
		seen = true
		r.top(document.Content[0], config)
	}
	if len(r.errs) > 0 {
		return nil, errors.Join(r.errs...)
	}
	return config, nil
}

func (r *reader) top(node *yaml.Node, c *Config) {
	r.fields(node, handlers{
		"version": func(n *yaml.Node) {
			if version := r.text(n); version != "1" {
				r.fail(n, "version %q is not known to this helmguard: write 1, or upgrade", version)
			}
		},
		"ignore":    func(n *yaml.Node) { c.Ignore = list(r, n, r.glob) },
		"rules":     func(n *yaml.Node) { c.Rules = r.rules(n) },
		"replace":   func(n *yaml.Node) { c.Standing.Replace = list(r, n, r.pattern(policy.CheckPattern)) },
		"protect":   func(n *yaml.Node) { c.Standing.Protect = list(r, n, r.pattern(policy.CheckSyntax)) },
		"stateless": func(n *yaml.Node) { c.Standing.Stateless = r.severity(n, "error", "warning", "note") },
		"flux":      func(n *yaml.Node) { c.Flux = r.flux(n) },
		"terraform": func(n *yaml.Node) { c.Terraform = r.terraform(n) },
	})
}

func (r *reader) rules(node *yaml.Node) rules.Settings {
	settings := rules.Settings{Severities: map[string]release.Severity{}, Off: map[string]bool{}}
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	r.entries(node, func(key, value *yaml.Node) {
		if _, ok := rules.Lookup(key.Value); !ok {
			r.fail(key, "unknown rule %q: %s", key.Value, suggest.Hint(key.Value, ids))
		} else if text := r.text(value); text == "off" || text == "false" {
			// A YAML 1.1 formatter rewrites off as false.
			settings.Off[key.Value] = true
		} else {
			settings.Severities[key.Value] = r.severity(value, "error", "warning", "note", "off")
		}
	})
	return settings
}

func (r *reader) severity(node *yaml.Node, choices ...string) release.Severity {
	text := r.text(node)
	severity, ok := release.ParseSeverity(text)
	if !ok {
		r.fail(node, "unknown severity %q: %s", text, suggest.Hint(text, choices))
	}
	return severity
}

func (r *reader) flux(node *yaml.Node) *Flux {
	flux := &Flux{}
	r.fields(node, handlers{
		"roots":   func(n *yaml.Node) { flux.Roots = list(r, n, r.fluxRoot) },
		"vars":    func(n *yaml.Node) { flux.Vars = r.vars(n) },
		"version": func(n *yaml.Node) { flux.Version = r.fluxVersion(n) },
	})
	return flux
}

func (r *reader) fluxRoot(node *yaml.Node) FluxRoot {
	var root FluxRoot
	r.fields(node, handlers{
		"name":    func(n *yaml.Node) { root.Name = r.text(n) },
		"path":    func(n *yaml.Node) { root.Path = r.path(n) },
		"source":  func(n *yaml.Node) { root.Source = r.path(n) },
		"vars":    func(n *yaml.Node) { root.Vars = r.vars(n) },
		"version": func(n *yaml.Node) { root.Version = r.fluxVersion(n) },
	})
	if root.Path == "" {
		r.fail(node, "a root needs a path")
	}
	return root
}

func (r *reader) vars(node *yaml.Node) map[string]string {
	vars := map[string]string{}
	r.entries(node, func(key, value *yaml.Node) { vars[key.Value] = r.text(value) })
	return vars
}

func (r *reader) fluxVersion(node *yaml.Node) string {
	version := r.text(node)
	if ok, _ := regexp.MatchString(`^v?\d+(\.(\d+|x)){1,2}$`, version); !ok {
		r.fail(node, "%q is not a Flux version: write one such as \"2.4\"", version)
	}
	return version
}

func (r *reader) terraform(node *yaml.Node) *Terraform {
	terraform := &Terraform{}
	r.fields(node, handlers{"roots": func(n *yaml.Node) { terraform.Roots = list(r, n, r.terraformRoot) }})
	return terraform
}

func (r *reader) terraformRoot(node *yaml.Node) TerraformRoot {
	var root TerraformRoot
	r.fields(node, handlers{
		"path":     func(n *yaml.Node) { root.Path = r.path(n) },
		"varFiles": func(n *yaml.Node) { root.VarFiles = list(r, n, r.text) },
	})
	if root.Path == "" {
		r.fail(node, "a root needs a path")
	}
	return root
}

func (r *reader) path(node *yaml.Node) string {
	cleaned := path.Clean(r.text(node))
	if !fs.ValidPath(cleaned) {
		r.fail(node, "%q is not inside the repository: write a path relative to its top", cleaned)
	}
	return cleaned
}

func (r *reader) glob(node *yaml.Node) string {
	glob := strings.TrimPrefix(path.Clean(r.text(node)), "/")
	if !doublestar.ValidatePattern(glob) {
		r.fail(node, "%q is not a valid glob: check its brackets", glob)
	}
	return glob
}

func (r *reader) pattern(check func(string) error) func(*yaml.Node) string {
	return func(node *yaml.Node) string {
		pattern := r.text(node)
		if err := check(pattern); err != nil {
			r.fail(node, "%v", err)
		}
		return pattern
	}
}
