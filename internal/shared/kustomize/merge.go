package kustomize

import (
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
)

// MergedWith returns a YAML file with another laid over it. Positions stay those of the first.
func (p PathInfo) MergedWith(other PathInfo) PathInfo {
	if p.merged == nil {
		p.merged = []PathInfo{p}
	}
	p.ID, p.merged = p.ID+"+"+other.ID, append(slices.Clip(p.merged), other)
	return p
}

// Paths returns the files of the repository that a file is made of.
func (p PathInfo) Paths() []string {
	paths := []string{p.Path}
	for i := 1; i < len(p.merged); i++ {
		paths = append(paths, p.merged[i].Path)
	}
	return paths
}

func (b *Builder) read(file PathInfo) *manifest.File {
	if file.merged == nil {
		return b.Files.ReadID(file.Tree, file.Path, file.ID)
	}
	var parts []*manifest.File
	for _, part := range file.merged {
		parts = append(parts, b.read(part))
	}
	return b.Files.Merged(file.ID, parts)
}

func (b *Builder) readBytes(file PathInfo) ([]byte, error) {
	if file.merged == nil {
		return fs.ReadFile(file.Tree, file.Path)
	}
	merged := b.read(file)
	if merged.Err != nil {
		return nil, merged.Err
	}
	return []byte(merged.Text), nil
}
