// Package pulumi finds what a change does to the Helm releases of Pulumi stacks.
//
// It reads previews, in any language. Without one it evaluates programs of the
// YAML runtime, and compares the stack files of all others.
package pulumi

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/compare"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/preview"
	"github.com/helmguard/helmguard/release"
)

// Parser reads Pulumi projects. It remembers files by content, so one Parser
// should serve many commits. The zero Parser is ready, and safe for concurrent use.
type Parser struct {
	cache discover.Cache
}

// Preview is the output of `pulumi preview --json`, in any of its forms.
type Preview struct {
	// Dir is the project's folder in the repository. When it is empty, the
	// project is found by its name.
	Dir string

	name string
	file *preview.File
}

// ReadPreview decodes a preview as a stream. Name stands for it in errors.
func ReadPreview(name string, from io.Reader) (Preview, error) {
	file, err := preview.Read(from)
	if err != nil {
		return Preview{}, fmt.Errorf("%s cannot be read as a Pulumi preview: %w", name, err)
	}
	return Preview{name: name, file: file}, nil
}

// List returns the releases of a tree's YAML programs. Programs in other
// languages that use releases are gaps.
func (p *Parser) List(tree fs.FS) release.Inventory { return compare.List(&p.cache, tree) }

// Compare returns what the change from base to head does to releases. A preview
// takes the place of its stack's program. The error is for a preview whose
// project cannot be told.
func (p *Parser) Compare(trees release.Trees, previews ...Preview) (release.Comparison, error) {
	given := make([]compare.Preview, len(previews))
	for i, one := range previews {
		given[i] = compare.Preview{Dir: one.Dir, Name: one.name, File: one.file}
	}
	return compare.Trees(&p.cache, trees, given)
}
