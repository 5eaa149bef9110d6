package gittree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

var errBare = errors.New("a bare repository has no work tree and no index: name a commit")

// Checkout returns the work tree as it is on disk, ignored files included, or
// nil for a bare repository. No path or symlink leads out of it.
func (r *Repo) Checkout() fs.FS {
	if r.Bare {
		return nil
	}
	return r.checkout.FS()
}

// Index returns the staged state, as `git commit` would record it.
func (r *Repo) Index() (*Tree, error) {
	head, differences, err := r.diffIndex(nil, "--cached", "--ita-invisible-in-index")
	if err != nil {
		return nil, err
	}
	changes := map[string]entry{}
	for _, d := range differences {
		if d.unmerged {
			return nil, fmt.Errorf("%s has an unresolved conflict: resolve it and stage the file", d.path)
		}
		changes[d.path] = d.entry
	}
	return head.overlay(changes)
}

// WorkTree returns the files on disk as `git add --all` would record them, but
// without running a filter.
func (r *Repo) WorkTree() (*Tree, error) {
	filters := r.cleanFilters()
	head, differences, err := r.diffIndex(filters.off())
	if err != nil {
		return nil, err
	}
	untracked, err := r.Git("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, fmt.Errorf("listing untracked files: %w", err)
	}
	for name := range strings.SplitSeq(untracked, "\x00") {
		// A trailing slash marks another repository inside this one.
		if name != "" && !strings.HasSuffix(name, "/") {
			differences = append(differences, difference{path: name, onDisk: true})
		}
	}
	changes := map[string]entry{}
	var files []*diskFile
	for _, d := range differences {
		switch changes[d.path] = d.entry; {
		case d.entry.kind == submodule && d.onDisk:
			changes[d.path] = entry{id: r.checkedOutCommit(d.path), kind: submodule}
		case d.onDisk || d.unmerged:
			files = append(files, &diskFile{path: d.path, link: d.entry.kind == symlink})
		}
	}
	if err := r.readDisk(files, filters); err != nil {
		return nil, fmt.Errorf("reading the work tree: %w", err)
	}
	var assumed []string
	for _, file := range files {
		if changes[file.path] = file.entry; file.assumed {
			assumed = append(assumed, file.path)
		}
	}
	tree, err := head.overlay(changes)
	if err != nil {
		return nil, err
	}
	return &Tree{objects: tree.objects, root: tree.root, Assumed: assumed}, nil
}

func (r *Repo) checkedOutCommit(submodule string) string {
	id, err := r.Git("--git-dir", path.Join(submodule, ".git"), "rev-parse", "--verify", "HEAD")
	if err != nil {
		return r.objects.hash("commit", []byte(submodule))
	}
	return id
}

func (r *Repo) diffIndex(options []string, flags ...string) (*Tree, []difference, error) {
	if r.Bare {
		return nil, nil, errBare
	}
	commit, err := r.Head()
	if err != nil {
		return nil, nil, err
	}
	head := r.Empty()
	if commit != nil {
		head = commit.Tree
	}
	options = append(options, "diff-index", "-z", "--raw", "--no-renames", "--ignore-submodules=dirty")
	out, err := r.Git(append(append(options, flags...), head.root, "--")...)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the index: %w", err)
	}
	differences, err := parseRawDiff(out)
	return head, differences, err
}

// difference is one record of `git diff-index --raw -z`.
type difference struct {
	path string
	// entry has no id for a deleted file.
	entry    entry
	onDisk   bool
	unmerged bool
}

func parseRawDiff(out string) ([]difference, error) {
	var differences []difference
	for out != "" {
		record, rest, _ := strings.Cut(out, "\x00")
		name, rest, complete := strings.Cut(rest, "\x00")
		fields := strings.Fields(record)
		if !complete || len(fields) != 5 {
			return nil, fmt.Errorf("git diff-index answered %q", record)
		}
		mode, id, status := fields[1], fields[3], fields[4]
		d := difference{path: name, unmerged: status == "U"}
		if status != "D" {
			d.entry = entry{id: id, kind: kindOfMode(mode)}
			d.onDisk = strings.Trim(id, "0") == ""
		}
		differences, out = append(differences, d), rest
	}
	return differences, nil
}
