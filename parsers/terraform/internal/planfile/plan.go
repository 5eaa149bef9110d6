// Package planfile reads the output of `terraform show -json`.
package planfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
)

// MaxSize is the largest plan that is read.
const MaxSize = 256 << 20

// Plan is the part of a plan that concerns releases.
type Plan struct {
	FormatVersion string `json:"format_version"`
	Errored       bool   `json:"errored"`
	// Complete is false for a plan made with -target. Older versions leave it out.
	Complete  *bool `json:"complete"`
	Variables map[string]struct {
		Value json.RawMessage `json:"value"`
	} `json:"variables"`
	Changes []*Resource `json:"resource_changes"`
	Drift   []*Resource `json:"resource_drift"`
	// Configuration is not nil in a plan that [Read] returns.
	Configuration *configuration `json:"configuration"`
	PlannedValues *struct{}      `json:"planned_values"`
}

type configuration struct {
	Providers map[string]provider `json:"provider_config"`
	Root      module              `json:"root_module"`
}

// Resource is what the plan does to one instance.
type Resource struct {
	Name         string `json:"address"`
	PreviousName string `json:"previous_address"`
	Mode         string `json:"mode"`
	Type         string `json:"type"`
	Deposed      string `json:"deposed"`
	Reason       string `json:"action_reason"`
	Change       struct {
		Actions         []string            `json:"actions"`
		Before          Object              `json:"before"`
		After           Object              `json:"after"`
		BeforeSensitive Object              `json:"before_sensitive"`
		AfterSensitive  Object              `json:"after_sensitive"`
		ReplacePaths    [][]json.RawMessage `json:"replace_paths"`
		Importing       *struct{}           `json:"importing"`
	} `json:"change"`

	// Address is where the instance is after the apply, and Previous where it was.
	Address  addr.Address `json:"-"`
	Previous addr.Address `json:"-"`
}

type provider struct {
	Name        string                     `json:"name"`
	Module      string                     `json:"module_address"`
	Expressions map[string]json.RawMessage `json:"expressions"`
}

type module struct {
	Resources []struct {
		Address  string `json:"address"`
		Provider string `json:"provider_config_key"`
	} `json:"resources"`
	Calls map[string]struct {
		Module module `json:"module"`
	} `json:"module_calls"`
	Variables map[string]struct {
		Sensitive bool `json:"sensitive"`
	} `json:"variables"`
}

// Read reads a plan. Its errors are clauses that quote none of the input.
func Read(r io.Reader) (*Plan, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxSize:
		return nil, source.Limit("it is larger than the limit of %d MiB", MaxSize>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, errors.New("it is a saved plan in Terraform's binary form")
	}
	text := withoutWrapper(source.Text(data))
	if len(text) == 0 {
		return nil, errors.New("it is empty")
	}
	var plan Plan
	if err := json.Unmarshal(text, &plan); err != nil {
		return nil, explain(err, text)
	}
	if err := plan.check(); err != nil {
		return nil, err
	}
	plan.Configuration = cmp.Or(plan.Configuration, &configuration{})
	return &plan, nil
}

// withoutWrapper drops the lines that the wrapper of the setup-terraform action
// prints around the command's output.
func withoutWrapper(text []byte) []byte {
	text = bytes.TrimSpace(text)
	if bytes.HasPrefix(text, []byte("[command]")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
		text, _, _ = bytes.Cut(text, []byte("\n::"))
	}
	return text
}

func explain(err error, text []byte) error {
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case bytes.HasPrefix(text, []byte(`{"@level"`)):
		return errors.New("it is the log of `plan -json`")
	case isSyntax && strings.Contains(syntax.Error(), "unexpected end"):
		return errors.New("it is cut off")
	case isSyntax:
		return fmt.Errorf("it is not JSON, from line %d", 1+bytes.Count(text[:max(0, syntax.Offset-1)], []byte("\n")))
	case isMismatch && mismatch.Field != "":
		return fmt.Errorf("it is not a plan: %s has the wrong type", mismatch.Field)
	default:
		return errors.New("it is not a plan")
	}
}

var formatVersion = regexp.MustCompile(`^(\d{1,4})\.\d{1,4}$`)

func (p *Plan) check() error {
	switch version := formatVersion.FindStringSubmatch(p.FormatVersion); {
	case version == nil:
		return errors.New("it is not a plan: it has no format_version")
	case version[1] != "0" && version[1] != "1":
		return fmt.Errorf("its format version is %s, and only 0 and 1 are known", p.FormatVersion)
	case p.Configuration == nil && p.PlannedValues == nil && p.Changes == nil && !p.Errored:
		return errors.New("it shows a state, not a plan")
	}
	for _, list := range []*[]*Resource{&p.Changes, &p.Drift} {
		*list = slices.DeleteFunc(*list, func(r *Resource) bool { return r != nil && (r.Mode == "data" || r.Deposed != "") })
		for _, r := range *list {
			if r == nil || !r.parse() {
				return errors.New("it is not a plan: a change has no valid address or actions")
			}
		}
	}
	return nil
}

func (r *Resource) parse() bool {
	var valid bool
	r.Address, valid = addr.Parse(r.Name)
	if r.Previous = r.Address; valid && r.PreviousName != "" {
		r.Previous, valid = addr.Parse(r.PreviousName)
	}
	return valid && len(r.Change.Actions) > 0
}

// Partial reports whether the plan may leave releases out.
func (p *Plan) Partial() bool { return p.Errored || p.Complete != nil && !*p.Complete }

// Does reports whether the plan has an action for the resource.
func (r *Resource) Does(action string) bool { return slices.Contains(r.Change.Actions, action) }

// Replaced reports whether the resource is created, and the old one deleted or forgotten.
func (r *Resource) Replaced() bool { return r.Does("create") && (r.Does("delete") || r.Does("forget")) }

// Triggered reports whether replace_triggered_by has fired.
func (r *Resource) Triggered() bool { return r.Reason == "replace_by_triggers" }

// ReplacedBy returns the arguments that force the replacement.
func (r *Resource) ReplacedBy() []string {
	var names []string
	for _, path := range r.Change.ReplacePaths {
		var name string
		if len(path) > 0 && json.Unmarshal(path[0], &name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// Blocks returns the resource and module blocks of the root module.
func (p *Plan) Blocks() []string {
	var names []string
	for _, resource := range p.Configuration.Root.Resources {
		names = append(names, resource.Address)
	}
	for name := range p.Configuration.Root.Calls {
		names = append(names, "module."+name)
	}
	return names
}

// ProviderOf returns the key of a resource's provider, and what its
// configuration refers to, as addresses without keys.
func (p *Plan) ProviderOf(address addr.Address) (key string, references []string) {
	within := p.Configuration.Root
	for _, segment := range address.Parent() {
		within = within.Calls[strings.TrimPrefix(segment.Block, "module.")].Module
	}
	for _, resource := range within.Resources {
		if resource.Address == address.Last().Block {
			key = resource.Provider
		}
	}
	settings := p.Configuration.Providers[key]
	for _, text := range stringsIn(settings.Expressions["kubernetes"]) {
		if reference, ok := addr.Parse(strings.TrimPrefix(settings.Module+"."+text, ".")); ok {
			references = append(references, reference.Blocks().String())
		}
	}
	return key, references
}

// Constants returns the strings in the settings of the helm providers.
func (p *Plan) Constants() []string {
	var all []string
	for _, settings := range p.Configuration.Providers {
		if settings.Name == "helm" {
			all = append(all, stringsIn(settings.Expressions["kubernetes"])...)
		}
	}
	return all
}

// Secrets returns the strings in sensitive variables.
func (p *Plan) Secrets() []string {
	var secrets []string
	for name, variable := range p.Configuration.Root.Variables {
		if variable.Sensitive {
			secrets = append(secrets, stringsIn(p.Variables[name].Value)...)
		}
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return s == "" })
}
