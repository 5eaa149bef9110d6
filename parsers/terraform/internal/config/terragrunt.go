package config

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// The names of Terragrunt's files.
const (
	UnitFile   = "terragrunt.hcl"
	StackFile  = "terragrunt.stack.hcl"
	ValuesFile = "terragrunt.values.hcl"
)

// IsUnit reports whether a file of this name makes its folder a unit of Terragrunt.
func IsUnit(name string) bool { return strings.TrimSuffix(name, ".json") == UnitFile }

// Terragrunt is one of its files.
type Terragrunt struct {
	*File
	Locals hclsyntax.Attributes
	// Blocks holds the others by "TYPE" or "TYPE.LABEL", and ByType lists them in order.
	Blocks map[string]*Block
	ByType map[string][]*Block
}

// NewTerragrunt sorts the blocks of a file.
func NewTerragrunt(file *File) *Terragrunt {
	t := &Terragrunt{File: file, Locals: hclsyntax.Attributes{}, Blocks: map[string]*Block{}, ByType: map[string][]*Block{}}
	for _, block := range file.Body.Blocks {
		if block.Type == "locals" {
			maps.Copy(t.Locals, block.Body.Attributes)
		} else {
			t.Blocks[Name(block)], t.ByType[block.Type] = block, append(t.ByType[block.Type], block)
		}
	}
	return t
}

// Name joins a block's type and labels with dots.
func Name(block *Block) string {
	return strings.Join(append([]string{block.Type}, block.Labels...), ".")
}

// Label returns the only label of a block, or "".
func Label(block *Block) string { return strings.Join(block.Labels, ".") }
