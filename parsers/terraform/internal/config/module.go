package config

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// Block is a top-level or nested block.
type Block = hclsyntax.Block

// Module is the configuration of one folder, with override files applied.
type Module struct {
	Dir string
	// Blocks holds resources, data sources, calls, variables, outputs and
	// providers, as "TYPE.NAME", "data.TYPE.NAME", "module.NAME", "var.NAME",
	// "output.NAME" and "provider.NAME" or "provider.NAME.ALIAS".
	Blocks map[string]*Block
	// Names lists the keys of Blocks in order.
	Names []string
	// FileOf holds the name of the file that each block was parsed from.
	FileOf map[*Block]string
	Locals map[string]*hclsyntax.Attribute

	Moved, Removed, Imports []*Block
	// Backend is the backend or cloud block.
	Backend *Block
	// Versions holds the version constraints, if any, of each provider that it names.
	Versions map[string][]string
	// sources holds the source of each required provider, by its local name.
	sources map[string]string
	files   map[string]*File

	HasProvider bool
	// Skipped lists the files that are encrypted or have an error.
	Skipped []*File
	// Err is the first reason for which Terraform refuses the module.
	Err *source.Error
}

// IsConfig reports whether Terraform or OpenTofu loads a file of this name.
func IsConfig(name string) bool {
	_, ok := stem(name)
	return ok && !strings.HasPrefix(name, ".")
}

// IsTofu reports whether only OpenTofu loads a file of this name.
func IsTofu(name string) bool { return path.Ext(strings.TrimSuffix(name, ".json")) == ".tofu" }

func stem(name string) (string, bool) {
	name = strings.TrimSuffix(name, ".json")
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension), extension == ".tf" || extension == ".tofu"
}

// LoadOrder returns the names that are loaded, with override files last. It
// mirrors dirFiles of OpenTofu 1.11, where x.tofu hides x.tf.
func LoadOrder(names []string) []string {
	var primary, overrides []string
	for _, name := range names {
		base, _ := stem(name)
		twin := base + strings.Replace(name[len(base):], ".tf", ".tofu", 1)
		switch {
		case twin != name && slices.Contains(names, twin):
		case isOverride(name):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}

func isOverride(name string) bool {
	base, _ := stem(name)
	return base == "override" || strings.HasSuffix(base, "_override")
}

// NewModule puts together the files of a folder, given in [LoadOrder].
func NewModule(dir string, names []string, parse func(name string) *File) *Module {
	m := &Module{Dir: dir, FileOf: map[*Block]string{}, Blocks: map[string]*Block{}, Locals: map[string]*hclsyntax.Attribute{}, Versions: map[string][]string{}}
	m.files = make(map[string]*File, len(names))
	for _, name := range names {
		file := parse(name)
		m.files[name] = file
		// A limit comes first: another error that both sides have is skipped, and would hide it.
		if m.Err == nil || file.Err.IsLimit() && !m.Err.Limit {
			m.Err = file.Err
		}
		if file.Encrypted || file.Err != nil {
			m.Skipped = append(m.Skipped, file)
		}
		for _, block := range file.Body.Blocks {
			m.FileOf[block] = name
			m.add(block, isOverride(name))
		}
	}
	m.nameProviders()
	m.Names = slices.Sorted(maps.Keys(m.Blocks))
	return m
}

// Files returns a copy of the files of a module, which may be nil, by their names.
func (m *Module) Files() map[string]*File {
	files := map[string]*File{}
	if m != nil {
		maps.Copy(files, m.files)
	}
	return files
}

func (m *Module) add(block *Block, override bool) {
	label := strings.Join(block.Labels, ".")
	switch block.Type {
	case "resource":
		m.declare(label, block, 2, override)
	case "data":
		m.declare("data."+label, block, 2, override)
	case "module", "output":
		m.declare(block.Type+"."+label, block, 1, override)
	case "variable":
		m.declare("var."+label, block, 1, override)
	case "provider":
		m.HasProvider = true
		m.require(label, block.Body.Attributes["version"])
		if alias, ok := LiteralAttr(block, "alias"); ok {
			label += "." + alias
		}
		m.declare("provider."+label, block, 1, override)
	case "locals":
		maps.Copy(m.Locals, block.Body.Attributes)
	case "moved":
		m.Moved = append(m.Moved, block)
	case "removed":
		m.Removed = append(m.Removed, block)
	case "import":
		m.Imports = append(m.Imports, block)
	case "terraform":
		m.addSettings(block)
	}
}

func (m *Module) addSettings(settings *Block) {
	for _, block := range settings.Body.Blocks {
		switch block.Type {
		case "backend", "cloud":
			m.Backend = block
		case "required_providers":
			for name, requirement := range block.Body.Attributes {
				m.require(name, requirement)
				m.noteSource(name, requirement)
			}
		}
	}
}

func (m *Module) require(provider string, requirement *hclsyntax.Attribute) {
	if m.Versions[provider] = slices.Clip(m.Versions[provider]); requirement == nil {
		return
	}
	constraint := requirement.Expr
	if object, ok := constraint.(*hclsyntax.ObjectConsExpr); ok {
		constraint = Item(object, "version")
	}
	if text, ok := Literal(constraint); ok {
		m.Versions[provider] = append(m.Versions[provider], text)
	}
}

func (m *Module) declare(name string, block *Block, labels int, override bool) {
	earlier := m.Blocks[name]
	switch {
	case len(block.Labels) != labels:
		m.refuse("a "+block.Type+" block has the wrong number of labels", block)
	case earlier == nil:
		m.Blocks[name] = block
	case override:
		m.Blocks[name] = overridden(earlier, block)
		m.FileOf[m.Blocks[name]] = m.FileOf[earlier]
	case strings.HasPrefix(name, "helm_release.") || block.Type == "module":
		m.refuse(name+" is declared twice", block)
	}
}

func (m *Module) refuse(reason string, block *Block) {
	if m.Err == nil {
		m.Err = &source.Error{Reason: reason, At: Location(Header(block))}
	}
}

// overridden merges argument by argument. Nested blocks replace all of their
// type, except lifecycle, which is merged in the same way.
func overridden(original, override *Block) *Block {
	merged, body := *original, &hclsyntax.Body{Attributes: maps.Clone(original.Body.Attributes), SrcRange: original.Body.SrcRange}
	merged.Body = body
	maps.Copy(body.Attributes, override.Body.Attributes)
	replaced := map[string]bool{}
	for _, block := range override.Body.Blocks {
		replaced[NestedType(block)] = true
		if earlier := Nested(original, "lifecycle"); earlier != nil && block.Type == "lifecycle" {
			block = overridden(earlier, block)
		}
		body.Blocks = append(body.Blocks, block)
	}
	for _, block := range original.Body.Blocks {
		if !replaced[NestedType(block)] {
			body.Blocks = append(body.Blocks, block)
		}
	}
	return &merged
}

// NestedType returns the type of the blocks that a block, dynamic or not, yields.
func NestedType(block *Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// Nested returns the first block of a type inside parent, which may be nil.
func Nested(parent *Block, blockType string) *Block {
	if parent != nil {
		for _, block := range parent.Body.Blocks {
			if block.Type == blockType {
				return block
			}
		}
	}
	return nil
}

// Attr returns the expression of an argument of block, which may be nil.
func Attr(block *Block, name string) hclsyntax.Expression {
	if block == nil || block.Body.Attributes[name] == nil {
		return nil
	}
	return block.Body.Attributes[name].Expr
}

// LiteralAttr returns an argument that is a plain quoted string.
func LiteralAttr(block *Block, name string) (string, bool) { return Literal(Attr(block, name)) }

// Item returns the value that an object expression gives a plain key, or nil.
func Item(object *hclsyntax.ObjectConsExpr, name string) hclsyntax.Expression {
	for _, item := range object.Items {
		if Dotted(item.KeyExpr) == name {
			return item.ValueExpr
		}
	}
	return nil
}

// Dotted returns the names of a static reference, such as "helm.east", without its indexes.
func Dotted(expr hclsyntax.Expression) string {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	if expr == nil {
		return ""
	}
	traversal, _ := hcl.AbsTraversalForExpr(Unquote(expr))
	var names []string
	for _, traverser := range traversal {
		switch traverser := traverser.(type) {
		case hcl.TraverseRoot:
			names = append(names, traverser.Name)
		case hcl.TraverseAttr:
			names = append(names, traverser.Name)
		}
	}
	return strings.Join(names, ".")
}

// Header returns the range of a block's type and labels.
func Header(block *Block) hcl.Range {
	if n := len(block.LabelRanges); n > 0 {
		return hcl.RangeBetween(block.TypeRange, block.LabelRanges[n-1])
	}
	return block.TypeRange
}
