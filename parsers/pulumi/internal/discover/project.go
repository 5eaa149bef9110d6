package discover

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Project is a folder with a project file, in one tree.
type Project struct {
	Tree fs.FS
	// File is the path of the project file, which Dir holds.
	File, Dir     string
	Name, Runtime string
	// Top is the content of the project file.
	Top Node
	// Err is set when the project file cannot be read.
	Err *source.Error
	// ProgramDir is where the program runs, and "" if that is outside the tree.
	ProgramDir string
	// Program is the file of a YAML program that needs no compiler, or "".
	Program string
	// Stacks maps each stack's name to its file.
	Stacks map[string]string

	cache *Cache
}

// Load reads a project file, and lists the project's stacks.
func (c *Cache) Load(tree fs.FS, file string) *Project {
	p := &Project{Tree: tree, File: file, Dir: path.Dir(file), Stacks: map[string]string{}, cache: c}
	document := p.Read(file)
	top := document.Top
	runtime := top.Get("runtime")
	p.Name, p.Runtime = top.Get("name").Text(), cmp.Or(runtime.Text(), runtime.Get("name").Text())
	p.Top, p.Err = top, document.Err
	if p.Err == nil && p.Name == "" {
		p.Err = &source.Error{At: release.Location{Path: top.Path}, Reason: "the project has no name"}
	}
	main := Inside(p.Dir, top.Get("main").Text())
	p.ProgramDir = main
	if IsFile(tree, main) {
		p.ProgramDir = path.Dir(main)
	}
	if p.Runtime == "yaml" && main != "" && runtime.Get("options").Get("compiler").Text() == "" {
		candidates := []string{main, path.Join(main, "Main.json"), path.Join(main, "Main.yaml"), path.Join(main, path.Base(file))}
		if i := slices.IndexFunc(candidates, func(name string) bool { return IsFile(tree, name) }); i >= 0 {
			p.Program = candidates[i]
		}
	}
	// Before `stackConfigDir`, `config` named the same folder.
	p.listStacks(Inside(p.Dir, cmp.Or(top.Get("stackConfigDir").Text(), top.Get("config").Text())))
	return p
}

// Inside joins a relative path to a folder, and returns "" if it leaves the tree.
func Inside(dir, name string) string {
	joined := path.Join(dir, name)
	if dir == "" || path.IsAbs(name) || !source.ValidPath(joined) {
		return ""
	}
	return joined
}

// IsFile reports whether a path leads to a file.
func IsFile(tree fs.FS, name string) bool {
	info, err := fs.Stat(tree, name)
	return err == nil && !info.IsDir()
}

func (p *Project) listStacks(dir string) {
	entries, _ := fs.ReadDir(p.Tree, dir)
	for _, entry := range entries {
		extension := path.Ext(entry.Name())
		stack, ok := strings.CutPrefix(strings.TrimSuffix(entry.Name(), extension), "Pulumi.")
		isSettings := ok && !entry.IsDir() && slices.Contains(projectFiles, "Pulumi"+extension)
		if !isSettings || strings.HasSuffix(stack, ".deploy") {
			continue
		}
		if p.Stacks[stack] == "" || extension == path.Ext(p.File) {
			p.Stacks[stack] = path.Join(dir, entry.Name())
		}
	}
}

// SameFiles reports whether two sides of a project have equal project, program and stack files.
func SameFiles(base, head *Project) bool {
	same := func(baseFile, headFile string) bool {
		baseID, _ := contentID(base.Tree, baseFile)
		headID, _ := contentID(head.Tree, headFile)
		return baseFile == headFile && (headFile == "" || baseID == headID)
	}
	return maps.EqualFunc(base.Stacks, head.Stacks, same) && same(base.File, head.File) && same(base.Program, head.Program)
}
