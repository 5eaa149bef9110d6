package gittree

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/helmguard/helmguard/internal/source"
)

var errBare = errors.New("a bare repository has no work tree and no index: name a commit")

// eagerSize is the size up to which a changed file is hashed. A larger one is
// seldom a manifest, and is read only on demand.
const eagerSize = 1 << 20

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

// WorkTree returns the files on disk, with the untracked ones that git does not ignore.
func (r *Repo) WorkTree() (*Tree, error) {
	head, differences, err := r.diffIndex(r.withoutFilters())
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
	for _, d := range differences {
		if d.entry.kind == submodule && d.onDisk {
			d.entry.id = r.objects.hash("commit", []byte(d.path))
		} else if d.onDisk || d.unmerged {
			if d.entry, err = r.fromDisk(d.path); err != nil {
				return nil, fmt.Errorf("reading the work tree: %w", err)
			}
		}
		changes[d.path] = d.entry
	}
	return head.overlay(changes)
}

// withoutFilters switches off the clean filters that .gitattributes could make git run.
func (r *Repo) withoutFilters() []string {
	// git config fails when nothing matches.
	keys, _ := r.Git("config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	var options []string
	for key := range strings.SplitSeq(keys, "\x00") {
		if key != "" {
			options = append(options, "-c", key+"=")
		}
	}
	return options
}

func (r *Repo) diffIndex(options []string, flags ...string) (*Tree, []difference, error) {
	if r.Bare {
		return nil, nil, errBare
	}
	head := r.Empty()
	if commit, err := r.Commit("HEAD"); err == nil {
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

func (r *Repo) fromDisk(name string) (entry, error) {
	native := filepath.FromSlash(name)
	stat, err := r.checkout.Lstat(native)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return entry{}, nil
	case err != nil:
		return entry{}, err
	case stat.Mode()&fs.ModeSymlink != 0:
		target, err := r.checkout.Readlink(native)
		return entry{id: r.objects.addContent([]byte(filepath.ToSlash(target))), kind: symlink}, err
	case !stat.Mode().IsRegular():
		return entry{}, nil
	case stat.Size() <= eagerSize:
		if data, err := r.checkout.ReadFile(native); err == nil {
			return entry{id: r.objects.addContent(data)}, nil
		}
	}
	id := r.objects.hash("disk", fmt.Append(nil, name, stat.Size(), stat.ModTime().UnixNano()))
	r.objects.addLocal(id, func() ([]byte, error) {
		if stat.Size() > source.MaxFileSize {
			return nil, source.ErrTooLarge
		}
		return r.checkout.ReadFile(native)
	})
	return entry{id: id}, nil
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
