package fetch

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/helmguard/helmguard/internal/shared/memo"
)

// keptFor is how long an entry stays in the cache without being used.
const keptFor = 30 * 24 * time.Hour

// cache is a folder of entries that never change. Each ends in its own SHA-256, and arrives by a
// rename, so runs share the folder without locks.
type cache struct {
	dir string
	// locks keep one run from filling an entry twice.
	locks memo.Map[string, *sync.Mutex]
	prune func()

	mu sync.Mutex
	// open are the files that trees read from. Temporary ones could not be kept.
	open      []*os.File
	temporary []string
}

func newCache(getenv func(string) string) *cache {
	home := getenv("XDG_CACHE_HOME")
	if home == "" {
		// Without one, entries last only for the run.
		home, _ = os.UserCacheDir()
	}
	c := &cache{}
	if home != "" {
		c.dir = filepath.Join(home, "helmguard", "sources")
	}
	c.prune = sync.OnceFunc(c.removeUnused)
	return c
}

func (c *cache) close() {
	for _, file := range c.open {
		_ = file.Close()
	}
	for _, name := range c.temporary {
		_ = os.Remove(name)
	}
}

func (c *cache) removeUnused() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}

func (c *cache) path(key string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x", sha256.Sum256([]byte(key))))
}

// read returns an entry, and nil for one that is missing or broken.
func (c *cache) read(key string) *io.SectionReader {
	if c.dir == "" {
		return nil
	}
	file, err := os.Open(c.path(key))
	if err != nil {
		return nil
	}
	_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
	return c.verified(file)
}

func (c *cache) verified(file *os.File) *io.SectionReader {
	sum, recorded := sha256.New(), make([]byte, sha256.Size)
	size, err := file.Seek(-sha256.Size, io.SeekEnd)
	_, errSum := io.Copy(sum, io.NewSectionReader(file, 0, size))
	_, errRecorded := file.ReadAt(recorded, size)
	if errors.Join(err, errSum, errRecorded) != nil || !bytes.Equal(sum.Sum(nil), recorded) {
		_ = file.Close()
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open = append(c.open, file)
	return io.NewSectionReader(file, 0, size)
}

var errDisk = errors.New("neither the cache nor the temporary folder can be written")

// write makes an entry, and returns it. Without a key it lasts only for the run.
func (c *cache) write(key string, fill func(io.Writer) error) (*io.SectionReader, error) {
	c.prune()
	_ = os.MkdirAll(c.dir, 0o700)
	file, err := os.CreateTemp(c.dir, "partial-*")
	if err != nil {
		if file, err = os.CreateTemp("", "helmguard-*"); err != nil {
			return nil, errDisk
		}
	}
	name, sum := file.Name(), sha256.New()
	c.mu.Lock()
	c.temporary = append(c.temporary, name)
	c.mu.Unlock()
	if err := fill(io.MultiWriter(file, sum)); err != nil {
		_ = file.Close()
		return nil, err
	}
	_, _ = file.Write(sum.Sum(nil))
	// Windows renames no file that is open. What was not written shows in the sum.
	_ = file.Close()
	if key != "" && c.dir != "" && os.Rename(name, c.path(key)) == nil {
		name = c.path(key)
	}
	if file, err = os.Open(name); err == nil {
		if entry := c.verified(file); entry != nil {
			return entry, nil
		}
	}
	return nil, errDisk
}

// pin returns what a pinned name, such as a tag, was found to mean, or "".
func (c *cache) pin(name string) string {
	entry := c.read("pin " + name)
	if entry == nil {
		return ""
	}
	text, _ := io.ReadAll(entry)
	return string(text)
}

func (c *cache) setPin(name, meaning string) {
	// Without it, the next run asks again.
	_, _ = c.write("pin "+name, func(w io.Writer) error {
		_, err := io.WriteString(w, meaning)
		return err
	})
}
