package discover

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
)

var (
	codeExtensions = []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".py", ".go", ".cs", ".fs", ".vb", ".java", ".kt", ".scala", ".cue"}
	dataExtensions = []string{".yaml", ".yml", ".json", ".toml", ".mod", ".lock", ".env", ".xml", ".csproj", ".gradle"}

	// Each SDK has the class in a module named helm, and constructs it in one of these ways.
	namesPulumi   = regexp.MustCompile(`(?i)pulumi|kubernetes:helm`)
	namesHelm     = regexp.MustCompile(`(?i)\bhelm(v3|_v3)?\b`)
	makesARelease = regexp.MustCompile(`\b(New)?Release\s*\(|\bReleaseArgs\b|\bRelease as\b|v3:Release\b`)
)

// IsCode reports whether a file is in a language that Pulumi programs are written in.
func IsCode(name string) bool { return slices.Contains(codeExtensions, path.Ext(name)) }

// FeedsProgram reports whether a file is code, or data of a kind that programs read.
func FeedsProgram(name string) bool {
	return IsCode(name) || slices.Contains(dataExtensions, path.Ext(name)) || path.Base(name) == "requirements.txt"
}

// UsesReleases reports whether code in the project makes a Helm release, as far as its text tells.
func (p *Project) UsesReleases() bool {
	if p.ProgramDir == "" {
		return false
	}
	return p.cache.folderUses(p.Tree, p.Dir, 0) || !source.Under(p.ProgramDir, p.Dir) && p.cache.folderUses(p.Tree, p.ProgramDir, 0)
}

func (c *Cache) folderUses(tree fs.FS, dir string, depth int) bool {
	return depth <= maxFolderDepth && remember(&c.usesReleases, source.ID(tree, dir), func() bool {
		entries, _ := fs.ReadDir(tree, dir)
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			name := path.Join(dir, entry.Name())
			if !entry.IsDir() {
				return c.FileUsesReleases(tree, name)
			}
			isProject := slices.ContainsFunc(projectFiles, func(file string) bool { return IsFile(tree, path.Join(name, file)) })
			return !isProject && !slices.Contains(vendored, entry.Name()) && c.folderUses(tree, name, depth+1)
		})
	})
}

// FileUsesReleases is [Project.UsesReleases] for one file.
func (c *Cache) FileUsesReleases(tree fs.FS, name string) bool {
	if !IsCode(name) {
		return false
	}
	id, _ := contentID(tree, name)
	return remember(&c.usesReleases, id, func() bool {
		data, _ := fs.ReadFile(tree, name)
		text := source.Text(data)
		return bytes.Contains(text, []byte("Release")) && makesARelease.Match(text) && namesHelm.Match(text) && namesPulumi.Match(text)
	})
}
