package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// The limits of one source once it is unpacked.
const (
	maxUnpacked = 512 << 20
	maxEntries  = 100_000
	maxLevels   = 100
)

var (
	errUnpacked = fmt.Errorf("it is over the limit of %d MiB, %d files or %d levels", maxUnpacked>>20, maxEntries, maxLevels)
	errArchive  = errors.New("its archive is damaged")
	errOutside  = errors.New("its archive has a path that leads out of it")
)

// packer writes the files of a source as one zip file, which is how the cache holds every kind. Nothing
// is ever unpacked on disk. An entry's comment is its content id, and then whether it was too large to keep.
type packer struct {
	ctx           context.Context
	zip           *zip.Writer
	size, entries int64
}

const tooLarge = " large"

// cached returns the tree that the cache has under a key, or nil.
func (d *download) cached(key string) *gittree.Tree {
	if entry := d.cache.read(key); entry != nil {
		tree, _ := d.unpack(entry)
		return tree
	}
	return nil
}

// tree returns the tree under a key, which it first fills if the cache lacks it. One without a key is not kept.
func (d *download) tree(key string, fill func(*packer) error) (*gittree.Tree, error) {
	if key != "" {
		// Several sources may mean one commit or digest.
		lock := d.cache.locks.Get(key, func() *sync.Mutex { return &sync.Mutex{} })
		lock.Lock()
		defer lock.Unlock()
		if tree := d.cached(key); tree != nil {
			return tree, nil
		}
	}
	entry, err := d.cache.write(key, func(w io.Writer) error {
		p := &packer{ctx: d.ctx, zip: zip.NewWriter(w)}
		compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
		p.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			compressor.Reset(w)
			return compressor, nil
		})
		if err := fill(p); err != nil {
			return err
		}
		return p.zip.Close()
	})
	if err != nil {
		return nil, err
	}
	return d.unpack(entry)
}

func (d *download) unpack(entry *io.SectionReader) (*gittree.Tree, error) {
	archive, err := zip.NewReader(entry, entry.Size())
	if err != nil {
		return nil, errDisk
	}
	files := make(map[string]gittree.File, len(archive.File))
	for _, file := range archive.File {
		id, isLarge := strings.CutSuffix(file.Comment, tooLarge)
		files[file.Name] = gittree.File{ID: id, Type: file.Mode().Type(), Read: func() ([]byte, error) {
			if isLarge {
				return nil, source.ErrTooLarge
			}
			content, err := file.Open()
			if err != nil {
				return nil, err
			}
			return io.ReadAll(content)
		}}
	}
	return d.repo.TreeOf(files)
}

// count holds a source to its limits, and returns an entry's clean name.
func (p *packer) count(name string, size int64) (string, error) {
	p.entries, p.size = p.entries+1, p.size+size
	switch name = path.Clean(name); {
	case p.entries > maxEntries || p.size > maxUnpacked || size < 0 || size > maxUnpacked || strings.Count(name, "/") > maxLevels:
		return "", errUnpacked
	case !source.ValidPath(name):
		return "", errOutside
	default:
		return name, p.ctx.Err()
	}
}

// add takes a file, or the target of a symlink, of the size that its archive states. It passes over all else.
func (p *packer) add(name string, kind fs.FileMode, size int64, content io.Reader) error {
	name, err := p.count(name, size)
	if err != nil || kind != 0 && kind != fs.ModeSymlink || name == "." || source.IsFetched(name) {
		return err
	}
	if size > source.MaxFileSize {
		return p.write(name, kind, fmt.Sprintf("%x%s", sha256.Sum256(fmt.Append(nil, name, size)), tooLarge), nil)
	}
	data, err := io.ReadAll(io.LimitReader(content, size+1))
	if err != nil || int64(len(data)) != size {
		return errArchive
	}
	return p.write(name, kind, fmt.Sprintf("%x", sha256.Sum256(data)), data)
}

func (p *packer) write(name string, kind fs.FileMode, id string, data []byte) error {
	header := &zip.FileHeader{Name: name, Comment: id, Method: zip.Deflate}
	header.SetMode(kind)
	w, err := p.zip.CreateHeader(header)
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil {
		return errDisk
	}
	return nil
}

// addCommit keeps git's own ids, so that a file is parsed once wherever it comes from.
func (p *packer) addCommit(tree *gittree.Tree) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		id := strings.TrimPrefix(tree.ID(name), "link ")
		switch {
		case err != nil:
		case entry.Type() == fs.ModeSymlink:
			var target string
			target, err = tree.ReadLink(name)
			data = []byte(target)
		case entry.Type().IsRegular():
			if data, err = tree.ReadFile(name); errors.Is(err, source.ErrTooLarge) {
				id, err = id+tooLarge, nil
			}
		}
		if err != nil {
			return errArchive
		}
		if _, err := p.count(name, int64(len(data))); err != nil || entry.IsDir() && !source.IsSubmodule(tree, name) {
			return err
		}
		return p.write(name, entry.Type(), id, data)
	})
}

// addArchive unpacks an archive whose format has one of go-getter's names.
func (p *packer) addArchive(format string, data []byte) error {
	switch content := bytes.NewReader(data); format {
	case "zip":
		return p.addZip(content)
	case "tar":
		return p.addTar(content)
	case "tar.bz2", "tbz2":
		return p.addTar(bzip2.NewReader(content))
	case "tar.gz", "tgz":
		unzipped, err := gzip.NewReader(content)
		if err != nil {
			return errArchive
		}
		return p.addTar(unzipped)
	default:
		return errors.New("only zip, tar, gzip and bzip2 archives are read")
	}
}

func (p *packer) addTar(content io.Reader) error {
	// Headers count too.
	bounded := &io.LimitedReader{R: content, N: 2 * maxUnpacked}
	for archive := tar.NewReader(bounded); ; {
		header, err := archive.Next()
		switch {
		case bounded.N <= 0:
			return errUnpacked
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errArchive
		case header.Typeflag == tar.TypeSymlink:
			err = p.add(header.Name, fs.ModeSymlink, int64(len(header.Linkname)), strings.NewReader(header.Linkname))
		case header.Typeflag == tar.TypeReg:
			err = p.add(header.Name, 0, header.Size, archive)
		default:
			_, err = p.count(header.Name, header.Size)
		}
		if err != nil {
			return err
		}
	}
}

func (p *packer) addZip(content *bytes.Reader) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return errArchive
	}
	for _, file := range archive.File {
		opened, err := file.Open()
		if err != nil {
			return errArchive
		}
		if err := p.add(file.Name, file.Mode().Type(), int64(file.UncompressedSize64), opened); err != nil {
			return err
		}
	}
	return nil
}
