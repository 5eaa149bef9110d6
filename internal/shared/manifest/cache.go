package manifest

import (
	"errors"
	"io/fs"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// Cache parses each content once. The zero Cache is empty.
type Cache struct{ files memo.Map[string, *File] }

// Read parses a file of a tree.
func (c *Cache) Read(tree fs.FS, name string) *File {
	return c.ReadID(tree, name, source.ID(tree, name))
}

// ReadID is Read for a caller that knows the content id.
func (c *Cache) ReadID(tree fs.FS, name, id string) *File {
	return c.files.Get(id, func() *File {
		data, err := fs.ReadFile(tree, name)
		if errors.Is(err, source.ErrAbsent) {
			return &File{Unreadable: source.ErrAbsent.Error()}
		}
		if err != nil {
			return &File{Err: source.ErrorAt(1, source.WithoutPath(err))}
		}
		return Parse(data)
	})
}

// Inline parses text that is part of another file.
func (c *Cache) Inline(text string) *File {
	return c.files.Get("inline "+text, func() *File { return Parse([]byte(text)) })
}

// Age forgets the files that have not been read since the call before.
func (c *Cache) Age() { c.files.Age() }
