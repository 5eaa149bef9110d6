package edit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// writing is held while a Write has temporary files on disk.
var writing sync.RWMutex

// Wait returns when no [Write] is under way, so that the process can end.
func Wait() {
	writing.Lock()
	defer writing.Unlock()
}

// Write replaces files under root: all of them, or none. Each is written beside
// its place and then renamed, so that none is ever seen half written. Once the
// first is in place, ctx no longer stops it.
func Write(ctx context.Context, root *os.Root, files []File) error {
	writing.RLock()
	defer writing.RUnlock()
	var temps []string
	defer func() {
		for _, temp := range temps {
			_ = root.Remove(temp) // It is gone unless something failed.
		}
	}()
	for _, file := range files {
		temp, err := writeTemp(root, file.Path, file.New)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Path, withoutPath(err))
		}
		temps = append(temps, temp)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for i, file := range files {
		if err := root.Rename(temps[i], file.Path); err != nil {
			return errors.Join(fmt.Errorf("cannot write %s: %w", file.Path, withoutPath(err)), restore(root, files[:i]))
		}
	}
	return nil
}

func restore(root *os.Root, files []File) error {
	var failures []error
	for _, file := range files {
		var err error
		if file.Created {
			err = root.Remove(file.Path)
		} else {
			var temp string
			if temp, err = writeTemp(root, file.Path, file.Old); err == nil {
				err = root.Rename(temp, file.Path)
			}
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("cannot restore %s: %w", file.Path, withoutPath(err)))
		}
	}
	return errors.Join(failures...)
}

// writeTemp writes data to a new file beside name, with the mode of name.
func writeTemp(root *os.Root, name string, data []byte) (string, error) {
	temp := path.Join(path.Dir(name), ".helmguard-"+rand.Text())
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	if info, statErr := root.Lstat(name); statErr == nil && info.Mode().IsRegular() {
		keepOwner(file, info)
		err = file.Chmod(info.Mode())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = root.Remove(temp)
	}
	return temp, err
}

// withoutPath strips the name of a temporary file, which would mean nothing to a user.
func withoutPath(err error) error {
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return source.WithoutPath(err)
}

// WriteFile replaces one file anywhere, as [Write] does. A symlink is replaced
// and not followed, since a checkout may have put it there. Devices and pipes
// are written directly.
func WriteFile(ctx context.Context, name string, data []byte) error {
	if info, err := os.Lstat(name); err == nil && (info.Mode()&(fs.ModeDevice|fs.ModeNamedPipe) != 0 || isStream(name)) {
		return Append(name, data)
	}
	root, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, withoutPath(err))
	}
	defer root.Close()
	return Write(ctx, root, []File{{Path: filepath.Base(name), New: data}})
}

// RemoveFile deletes what [WriteFile] would replace, if there is such a file.
func RemoveFile(name string) {
	if info, err := os.Lstat(name); err == nil && info.Mode()&^fs.ModeSymlink&fs.ModeType == 0 && !isStream(name) {
		_ = os.Remove(name) // The run has failed already.
	}
}

// isStream knows the symlinks by which a process names its own open files.
func isStream(name string) bool {
	return name == "/dev/stdout" || name == "/dev/stderr" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

// Append adds data to the end of a file in one write.
func Append(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
