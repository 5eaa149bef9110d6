package gittree

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io/fs"
	"slices"
	"strings"
)

type kind uint8

const (
	regular kind = iota
	directory
	symlink
	submodule
)

func kindOfMode(mode string) kind {
	switch strings.TrimLeft(mode, "0") {
	case "40000":
		return directory
	case "120000":
		return symlink
	case "160000":
		return submodule
	default:
		return regular
	}
}

func (k kind) mode() fs.FileMode {
	switch k {
	case directory, submodule:
		return fs.ModeDir | 0o555
	case symlink:
		return fs.ModeSymlink | 0o444
	default:
		return 0o444
	}
}

type entry struct {
	name string
	id   string
	kind kind
}

// folder is a git tree object, sorted by name.
type folder []entry

func (f folder) find(name string) (entry, bool) {
	i, found := slices.BinarySearchFunc(f, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
	if !found {
		return entry{}, false
	}
	return f[i], true
}

func (f folder) sort() {
	slices.SortFunc(f, func(a, b entry) int { return strings.Compare(a.name, b.name) })
}

// parseFolder reads a tree object: "MODE NAME", a zero byte and the raw id, repeated.
func parseFolder(data []byte, idSize int) (folder, error) {
	var entries folder
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, ok := strings.Cut(string(head), " ")
		if !ok || len(rest) < idSize {
			return nil, errors.New("the object is malformed")
		}
		// Git refuses to check out such names, so no tool ever sees them.
		if name != "" && name != "." && name != ".." && !strings.Contains(name, "/") {
			entries = append(entries, entry{name: name, id: hex.EncodeToString(rest[:idSize]), kind: kindOfMode(mode)})
		}
		data = rest[idSize:]
	}
	entries.sort()
	return entries, nil
}
