package gittree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// eagerSize is the size up to which a changed file is kept in memory. A larger
// one is seldom a manifest, and is read only on demand.
const eagerSize = 1 << 20

// diskFile is a path of the work tree whose size or time stamp is not the index's.
type diskFile struct {
	path string
	// link is set where git takes it for a symlink, which core.symlinks=false checks out as text.
	link bool
	stat fs.FileInfo
	// staged is its entry in the index, and stagedSize its size on disk at that time.
	staged     entry
	stagedSize int64
	filtered   bool
	// converted is its id after git's own conversions: of line ends, encoding and $Id$.
	converted string

	// entry is the result, which has no id where there is no file.
	entry   entry
	assumed bool
}

// readDisk gives each file the entry that git would.
func (r *Repo) readDisk(files []*diskFile, filters filters) error {
	var regular []*diskFile
	for _, file := range files {
		native := filepath.FromSlash(file.path)
		var err error
		switch file.stat, err = r.checkout.Lstat(native); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case file.stat.Mode()&fs.ModeSymlink != 0:
			target, err := r.checkout.Readlink(native)
			if err != nil {
				return err
			}
			file.entry = entry{id: r.objects.addContent([]byte(filepath.ToSlash(target))), kind: symlink}
		case !file.stat.Mode().IsRegular():
		case file.link:
			target, err := r.checkout.ReadFile(native)
			if err != nil {
				return err
			}
			file.entry = entry{id: r.objects.addContent(target), kind: symlink}
		default:
			regular = append(regular, file)
		}
	}
	if len(regular) == 0 {
		return nil
	}
	if err := errors.Join(r.readStaged(regular), r.markFiltered(regular, filters)); err != nil {
		return err
	}
	r.convert(regular, filters)
	for _, file := range regular {
		file.entry = r.entryOf(file)
	}
	return nil
}

func (r *Repo) entryOf(file *diskFile) entry {
	switch {
	case file.staged.id != "" && file.converted == file.staged.id:
		return file.staged
	case !file.filtered || file.staged.id == "":
	case file.stat.Size() == file.stagedSize:
		// Only the filter could tell an edit of equal length from a new time stamp.
		file.assumed = true
		return file.staged
	default:
		// The clear text of an encrypted file stays unread: all that git will see is other ciphertext.
		if staged, _ := r.objects.blob(file.staged.id); source.IsEncrypted(staged) || source.IsBinary(source.Text(staged)) {
			return entry{id: r.objects.addContent(slices.Concat(staged, []byte(file.converted)))}
		}
	}
	read := func() ([]byte, error) {
		if file.stat.Size() > source.MaxFileSize {
			return nil, source.ErrTooLarge
		}
		data, err := r.checkout.ReadFile(filepath.FromSlash(file.path))
		return r.asConverted(data, file), err
	}
	if file.stat.Size() <= eagerSize {
		if data, err := read(); err == nil {
			return entry{id: r.objects.addContent(data)}
		}
	}
	id := r.objects.hash("disk", fmt.Append(nil, file.path, file.stat.Size(), file.stat.ModTime().UnixNano()))
	r.objects.addLocal(id, read)
	return entry{id: id}
}

// asConverted returns the form of a file's content that git would store. Git has
// no command that prints it, so the forms are held against the id that it gave.
func (r *Repo) asConverted(data []byte, file *diskFile) []byte {
	// Line ends that are in the index already are left alone.
	if id := r.objects.hash("blob", data); id == file.converted || id == file.staged.id {
		return data
	}
	text := source.Text(data)
	unix := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
	for _, form := range [][]byte{unix(data), text, unix(text)} {
		if r.objects.hash("blob", form) == file.converted {
			return form
		}
	}
	return data
}

var indexRecord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^100\d+ (\w+) 0\t([^\x00]*)\x00(?:  .*\n)*?  size: (\d+)`)
})

// maxPathspecs keeps a command line short. For more files, the whole index is listed.
const maxPathspecs = 50

func (r *Repo) readStaged(files []*diskFile) error {
	args := []string{"--literal-pathspecs", "ls-files", "-z", "--stage", "--debug", "--"}
	byPath := map[string]*diskFile{}
	for _, file := range files {
		if byPath[file.path] = file; len(files) <= maxPathspecs {
			args = append(args, file.path)
		}
	}
	out, err := r.Git(args...)
	for _, record := range indexRecord().FindAllStringSubmatch(out, -1) {
		if file := byPath[record[2]]; file != nil {
			file.staged = entry{id: record[1]}
			file.stagedSize, _ = strconv.ParseInt(record[3], 10, 64)
		}
	}
	return err
}

// convert asks git for the id of each file. Where it gives none, as from a file
// that cannot be opened, the bytes on disk stand.
func (r *Repo) convert(files []*diskFile, filters filters) {
	// A new file that is too large to read has no need of an id.
	files = slices.DeleteFunc(slices.Clone(files), func(file *diskFile) bool {
		return file.staged.id == "" && file.stat.Size() > source.MaxFileSize
	})
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var paths strings.Builder
	for _, file := range files {
		paths.WriteString(`"` + quote.Replace(file.path) + "\"\n")
	}
	command := r.command(append(filters.off(), "hash-object", "--stdin-paths")...)
	command.Stdin = strings.NewReader(paths.String())
	out, _ := command.Output()
	for i, id := range strings.Fields(string(out)) {
		files[i].converted = id
	}
}
