package gittree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// info is both the [fs.FileInfo] and the [fs.DirEntry] of an entry.
type info struct {
	entry
	objects *store
}

func (i info) Name() string               { return i.name }
func (i info) Mode() fs.FileMode          { return i.kind.mode() }
func (i info) Type() fs.FileMode          { return i.kind.mode().Type() }
func (i info) IsDir() bool                { return i.kind.mode().IsDir() }
func (i info) ModTime() time.Time         { return time.Time{} }
func (i info) Sys() any                   { return nil }
func (i info) Info() (fs.FileInfo, error) { return i, nil }

// Size reads the blob, since a tree object holds no sizes.
func (i info) Size() int64 {
	if i.IsDir() {
		return 0
	}
	data, err := i.objects.blob(i.id)
	if errors.Is(err, source.ErrTooLarge) {
		return source.MaxFileSize + 1
	}
	return int64(len(data))
}

type openFile struct {
	*bytes.Reader
	stat fs.FileInfo
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.stat, nil }
func (f *openFile) Close() error               { return nil }

type openFolder struct {
	stat      fs.FileInfo
	remaining []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.stat, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, pathError("read", f.stat.Name(), errIsFolder)
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.remaining) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.remaining) {
		n = len(f.remaining)
	}
	entries := f.remaining[:n]
	f.remaining = f.remaining[n:]
	return entries, nil
}
