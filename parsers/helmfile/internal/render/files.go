package render

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
)

// Files reads a tree, and remembers what it was asked, so that another tree can be told to be the same for it.
type Files struct {
	Tree fs.FS
	Questions
}

// Questions holds what a tree has answered.
type Questions struct{ answers map[question]string }

type question struct {
	kind questionKind
	name string
}

type questionKind int

const (
	whatIs questionKind = iota
	contentOf
	matchesOf
)

// The answers to whatIs. For a file or a folder, its path without symlinks follows.
const (
	isFile    = "file "
	isFolder  = "folder "
	isOutside = "outside "
)

// NewFiles starts with no questions.
func NewFiles(tree fs.FS) *Files { return &Files{tree, Questions{map[question]string{}}} }

func (q question) answer(tree fs.FS) string {
	switch q.kind {
	case contentOf:
		return source.ID(tree, q.name)
	case matchesOf:
		// A pattern that is not valid matches nothing.
		matches, _ := fs.Glob(tree, q.name)
		return strings.Join(matches, "\x00")
	default:
		resolved, err := source.Resolve(tree, q.name)
		if submodule := source.SubmoduleOf(tree, q.name); err != nil && submodule != "" {
			return isOutside + source.ID(tree, submodule)
		} else if err != nil {
			if source.ID(tree, q.name) != "" || layout.IsIgnored(tree, q.name) {
				return isOutside
			}
			return ""
		}
		if info, err := fs.Stat(tree, resolved); err == nil && info.IsDir() {
			return isFolder + resolved
		}
		return isFile + resolved
	}
}

func (f *Files) ask(kind questionKind, name string) string {
	q := question{kind, name}
	answer, asked := f.answers[q]
	if !asked {
		answer = q.answer(f.Tree)
		f.answers[q] = answer
	}
	return answer
}

// HoldIn reports whether another tree gives the same answers.
func (q Questions) HoldIn(tree fs.FS) bool {
	for asked, answer := range q.answers {
		if asked.answer(tree) != answer {
			return false
		}
	}
	return true
}

// Paths returns, sorted, the files that were read or looked for.
func (q Questions) Paths() []string {
	names := map[string]bool{}
	for asked, answer := range q.answers {
		if asked.kind != matchesOf && !strings.HasPrefix(answer, isFolder) {
			names[asked.name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// File is what a path leads to. The zero File does not exist.
type File struct {
	// Path has no symlinks.
	Path  string
	IsDir bool
	// Outside is set for what no commit holds. Version is then the commit of its submodule, if it is in one.
	Outside bool
	Version string
}

// Find follows a path from a folder.
func (f *Files) Find(dir, written string) File {
	name, inside := Join(dir, written)
	if !inside {
		return File{Outside: true}
	}
	kind, rest, _ := strings.Cut(f.ask(whatIs, name), " ")
	if kind+" " == isOutside {
		return File{Outside: true, Version: rest}
	}
	return File{Path: rest, IsDir: kind+" " == isFolder}
}

// Glob is [Files.Find] for a path that may be a pattern. It leaves out what does not exist.
func (f *Files) Glob(dir, written string) (files []File) {
	if name, inside := Join(dir, written); inside && strings.ContainsAny(written, "*?[") {
		if matches := f.ask(matchesOf, name); matches != "" {
			for match := range strings.SplitSeq(matches, "\x00") {
				top, rest := source.CutFetched(match)
				files = append(files, f.Find(top, rest))
			}
			return slices.DeleteFunc(files, func(file File) bool { return file == File{} })
		}
	}
	if file := f.Find(dir, written); file != (File{}) {
		files = append(files, file)
	}
	return files
}

// Join returns a path from a folder, and whether that is known to lie in the folder's repository.
func Join(dir, written string) (string, bool) {
	name := path.Join(".", dir, written)
	return name, source.ValidPath(name) && source.FetchedDirOf(name) == source.FetchedDirOf(dir) &&
		!path.IsAbs(written) && !strings.HasPrefix(written, "~") && !token.In(written) && !IsRemote(written)
}

// IsRemote reports whether Helmfile downloads a path.
func IsRemote(written string) bool {
	return strings.Contains(written, "://") || strings.Contains(written, "::")
}

// ErrEncrypted is the error for a file whose content git does not hold.
var ErrEncrypted = errors.New("it is encrypted")

// ID returns the id of a file's content.
func (f *Files) ID(name string) string { return f.ask(contentOf, name) }

// Read returns the text of a file, however it is encoded.
func (f *Files) Read(name string) (string, error) {
	f.ID(name)
	data, err := fs.ReadFile(f.Tree, name)
	if err == nil && source.IsEncrypted(data) {
		err = ErrEncrypted
	}
	return strings.ReplaceAll(string(source.Text(data)), "\r\n", "\n"), source.WithoutPath(err)
}
