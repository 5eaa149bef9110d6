// Package terraform finds the Helm releases of Terraform and OpenTofu
// configurations, and states what a change does to them. It evaluates HCL
// itself, and needs no program, state, credentials or network.
package terraform

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/helmguard/helmguard/parsers/terraform/internal/compare"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/release"
)

// Parser reads trees. It keeps what it has parsed and evaluated, by content, so
// that neighbouring commits are cheap. The zero Parser is ready to use. It is not
// safe for concurrent use, and serves one repository.
type Parser struct{ cache deploy.Cache }

// Options say what a tree does not tell about itself.
type Options struct {
	// Roots take the place of the environments that would be found in their folders.
	Roots []Root
	// Ignore leaves out the folders and variable files that it returns true for. It may be nil.
	Ignore func(path string) bool
	// Fetch gets remote modules and submodules. It may be nil.
	Fetch release.Fetch
}

// Root is a root module in one environment.
type Root struct {
	// Path is relative to the repository.
	Path string
	// VarFiles are relative to Path, or else to the repository. They are applied in order, as by -var-file.
	VarFiles []string
}

func (o Options) convert() discover.Options {
	options := discover.Options{Ignore: o.Ignore, Fetch: o.Fetch}
	for _, root := range o.Roots {
		options.Configured = append(options.Configured, discover.Root{Dir: root.Path, VarFiles: root.VarFiles})
	}
	return options
}

// List returns what a tree deploys. Checkout, which may be nil, is the work tree,
// where `terraform init` has put remote modules.
func (p *Parser) List(tree, checkout fs.FS, options Options) release.Inventory {
	return deploy.List(&p.cache, tree, checkout, options.convert())
}

// Applied is what the roots of a tree deploy, without its libraries and examples.
type Applied struct {
	release.Inventory
	// FluxPaths holds the path of each flux_bootstrap_git of a root, by the root's name.
	// It tells which entry point of Flux has the root's cluster.
	FluxPaths map[string][]string
}

// ListApplied is like [Parser.List], for relating the releases to those of other tools.
func (p *Parser) ListApplied(tree, checkout fs.FS, options Options) Applied {
	inventory, fluxPaths := deploy.ListApplied(&p.cache, tree, checkout, options.convert())
	return Applied{inventory, fluxPaths}
}

// Compare states what the change from base to head does to each release. A plan
// takes the place of the evaluation of its root. The error is for a plan that
// fits no root, or several.
func (p *Parser) Compare(trees release.Trees, base, head Options, plans ...Plan) (release.Comparison, error) {
	var given []compare.Plan
	for _, plan := range plans {
		given = append(given, compare.Plan{Plan: plan.parsed, Name: plan.name, Dir: plan.Dir})
	}
	return compare.Trees(&p.cache, trees, base.convert(), head.convert(), given)
}

// Plan is the output of `terraform show -json`. [ReadPlan] makes one.
type Plan struct {
	// Dir is the root that the plan belongs to, or empty to infer that.
	Dir string

	name   string
	parsed *planfile.Plan
}

// HowToPlan says how to make what [ReadPlan] reads.
const HowToPlan = "make one with `terraform plan -out=tfplan && terraform show -json tfplan > plan.json`"

// ReadPlan reads a plan. Its name is for messages.
func ReadPlan(name string, r io.Reader) (Plan, error) {
	parsed, err := planfile.Read(r)
	if err != nil {
		return Plan{}, fmt.Errorf("cannot read the Terraform plan %s: %w; %s", name, err, HowToPlan)
	}
	return Plan{name: name, parsed: parsed}, nil
}
