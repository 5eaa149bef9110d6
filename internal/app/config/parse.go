package config

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/suggest"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd"
	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/parsers/helmfile"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// Parse reads a configuration, and reports every error in it at once. The name
// is used in messages.
func Parse(name string, data []byte) (*Config, error) {
	config := &Config{Standing: policy.Standing{Source: name}}
	r := &reader{name: name}
	file := yamlnode.Reader{Limits: limits, Visit: r.visit}
	seen := false
	for document, err := range file.Documents(string(source.Text(data)), 1) {
		if err != nil {
			return nil, err.In(name)
		}
		if !document.Exists() {
			continue
		}
		if seen {
			r.fail(document, "a second document is not read: merge it into the first")
		}
		seen = true
		r.top(document, config)
	}
	if len(r.errs) > 0 {
		return nil, errors.Join(r.errs...)
	}
	return config, nil
}

func (r *reader) top(node yamlnode.Node, c *Config) {
	r.fields(node, handlers{
		"version": func(n yamlnode.Node) {
			if version := r.text(n); version != "1" {
				r.fail(n, "version %q is not known to this helmguard: write 1, or upgrade", version)
			}
		},
		"ignore":    func(n yamlnode.Node) { c.Ignore = list(r, n, r.glob) },
		"rules":     func(n yamlnode.Node) { c.Rules = r.rules(n) },
		"replace":   func(n yamlnode.Node) { c.Standing.Replace = list(r, n, r.pattern(policy.CheckPattern)) },
		"protect":   func(n yamlnode.Node) { c.Standing.Protect = list(r, n, r.pattern(policy.CheckSyntax)) },
		"stateless": func(n yamlnode.Node) { c.Standing.Stateless = r.severity(n, "error", "warning", "note") },
		"flux":      func(n yamlnode.Node) { c.Flux = r.flux(n) },
		"terraform": func(n yamlnode.Node) { c.Terraform = r.terraform(n) },
		"argocd":    func(n yamlnode.Node) { c.ArgoCD = r.argoCD(n) },
		"helmfile": func(n yamlnode.Node) {
			c.Helmfile = &helmfile.Options{}
			r.fields(n, handlers{"roots": func(n yamlnode.Node) { c.Helmfile.Roots = list(r, n, r.helmfileRoot) }})
		},
		"fetch": func(n yamlnode.Node) {
			r.fields(n, handlers{"hosts": func(n yamlnode.Node) { c.FetchHosts = list(r, n, r.host) }})
		},
	})
}

func (r *reader) rules(node yamlnode.Node) rules.Settings {
	settings := rules.Settings{Severities: map[string]release.Severity{}, Off: map[string]bool{}}
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	r.entries(node, func(key, value yamlnode.Node) {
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

func (r *reader) severity(node yamlnode.Node, choices ...string) release.Severity {
	text := r.text(node)
	severity, ok := release.ParseSeverity(text)
	if !ok {
		r.fail(node, "unknown severity %q: %s", text, suggest.Hint(text, choices))
	}
	return severity
}

func (r *reader) flux(node yamlnode.Node) *flux.Options {
	options := &flux.Options{}
	r.fields(node, handlers{
		"roots":   func(n yamlnode.Node) { options.Roots = list(r, n, r.fluxRoot) },
		"vars":    func(n yamlnode.Node) { options.Vars = r.vars(n) },
		"version": func(n yamlnode.Node) { options.Version = r.fluxVersion(n) },
	})
	return options
}

func (r *reader) fluxRoot(node yamlnode.Node) flux.Root {
	var root flux.Root
	r.fields(node, handlers{
		"name":    func(n yamlnode.Node) { root.Name = r.text(n) },
		"path":    func(n yamlnode.Node) { root.Path = r.path(n) },
		"source":  func(n yamlnode.Node) { root.Source = r.path(n) },
		"vars":    func(n yamlnode.Node) { root.Vars = r.vars(n) },
		"version": func(n yamlnode.Node) { root.Version = r.fluxVersion(n) },
	})
	if root.Path == "" {
		r.fail(node, "a root needs a path")
	}
	return root
}

func (r *reader) vars(node yamlnode.Node) map[string]string {
	vars := map[string]string{}
	r.entries(node, func(key, value yamlnode.Node) { vars[key.Value] = r.text(value) })
	return vars
}

func (r *reader) fluxVersion(node yamlnode.Node) string {
	version := r.text(node)
	if ok, _ := regexp.MatchString(`^v?\d+(\.(\d+|x)){1,2}$`, version); !ok {
		r.fail(node, "%q is not a Flux version: write one such as \"2.4\"", version)
	}
	return version
}

func (r *reader) terraform(node yamlnode.Node) *terraform.Options {
	options := &terraform.Options{}
	r.fields(node, handlers{"roots": func(n yamlnode.Node) { options.Roots = list(r, n, r.terraformRoot) }})
	return options
}

func (r *reader) terraformRoot(node yamlnode.Node) terraform.Root {
	var root terraform.Root
	r.fields(node, handlers{
		"path":     func(n yamlnode.Node) { root.Path = r.path(n) },
		"varFiles": func(n yamlnode.Node) { root.VarFiles = list(r, n, r.text) },
	})
	if root.Path == "" {
		r.fail(node, "a root needs a path")
	}
	return root
}

func (r *reader) argoCD(node yamlnode.Node) *argocd.Options {
	options := &argocd.Options{}
	r.fields(node, handlers{
		"roots":    func(n yamlnode.Node) { options.Roots = list(r, n, r.argoRoot) },
		"urls":     func(n yamlnode.Node) { options.URLs = list(r, n, r.url) },
		"branches": func(n yamlnode.Node) { options.Branches = list(r, n, r.text) },
	})
	return options
}

func (r *reader) argoRoot(node yamlnode.Node) argocd.Root {
	var root argocd.Root
	r.fields(node, handlers{
		"path":       func(n yamlnode.Node) { root.Path = r.path(n) },
		"valueFiles": func(n yamlnode.Node) { root.ValueFiles = list(r, n, r.text) },
	})
	if root.Path == "" {
		r.fail(node, "a root needs a path")
	}
	return root
}

func (r *reader) helmfileRoot(node yamlnode.Node) helmfile.Root {
	var root helmfile.Root
	r.fields(node, handlers{
		"path":             func(n yamlnode.Node) { root.Path = r.path(n) },
		"environments":     func(n yamlnode.Node) { root.Environments = list(r, n, r.text) },
		"stateValuesFiles": func(n yamlnode.Node) { root.StateValuesFiles = list(r, n, r.path) },
		"namespace":        func(n yamlnode.Node) { root.Namespace = r.text(n) },
		"kubeContext":      func(n yamlnode.Node) { root.KubeContext = r.text(n) },
	})
	if root.Path == "" {
		r.fail(node, "a root needs a path")
	}
	return root
}

func (r *reader) url(node yamlnode.Node) string {
	url := r.text(node)
	if remote.KeyOf(url) == "" {
		r.fail(node, "%q is not a URL: write it as an Application's repoURL has it", redact.Address(url))
	}
	return url
}

func (r *reader) path(node yamlnode.Node) string {
	cleaned := path.Clean(r.text(node))
	if !fs.ValidPath(cleaned) {
		r.fail(node, "%q is not inside the repository: write a path relative to its top", cleaned)
	}
	return cleaned
}

func (r *reader) glob(node yamlnode.Node) string {
	glob := strings.TrimPrefix(path.Clean(r.text(node)), "/")
	if !doublestar.ValidatePattern(glob) {
		r.fail(node, "%q is not a valid glob: check its brackets", glob)
	}
	return glob
}

func (r *reader) pattern(check func(string) error) func(yamlnode.Node) string {
	return func(node yamlnode.Node) string {
		pattern := r.text(node)
		if err := check(pattern); err != nil {
			r.fail(node, "%v", err)
		}
		return pattern
	}
}

var hostPattern = regexp.MustCompile(`^((\*\.)?\w[\w.-]*|\[[0-9a-fA-F:]+\])(:\d+)?$`)

func (r *reader) host(node yamlnode.Node) string {
	host := r.text(node)
	if !hostPattern.MatchString(host) {
		r.fail(node, "%q is not a host: write one such as git.example.com, *.example.com or example.com:8443", redact.Address(host))
	}
	return host
}
