package render

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// folderEntry is what readDirEntries gives.
type folderEntry struct {
	Name  string
	IsDir bool
}

// onFile takes the functions that read the commit. What lies outside it is unknown.
func (r *Renderer) onFile(name string, arguments []any) (any, bool, error) {
	if len(arguments) != 1 {
		return nil, true, errArguments
	}
	written := fmt.Sprint(arguments[0])
	file := r.Find(r.run.Dir, written)
	switch {
	case file.Outside:
		return r.unknownCall(name, arguments), true, nil
	case name == "isFile" || name == "isDir":
		return file.Path != "" && file.IsDir == (name == "isDir"), true, nil
	case file.Path == "" || file.IsDir == (name == "readFile"):
		r.Lacks = append(r.Lacks, &source.Error{At: r.run.action.At, Reason: fmt.Sprintf("a template reads %s, which is not in the repository", written)})
		return r.unknownCall(name, arguments), true, nil
	case name == "readFile":
		return r.readFile(file.Path, arguments)
	}
	var names []string
	var entries []folderEntry
	for _, entry := range r.Glob(file.Path, "*") {
		if entries = append(entries, folderEntry{path.Base(entry.Path), entry.IsDir}); !entry.IsDir {
			names = append(names, path.Join(written, path.Base(entry.Path)))
		}
	}
	if name == "readDir" {
		return names, true, nil
	}
	return entries, true, nil
}

func (r *Renderer) readFile(name string, arguments []any) (any, bool, error) {
	text, err := r.Read(name)
	if errors.Is(err, source.ErrLimit) {
		return nil, true, r.fail(err)
	} else if err != nil {
		return r.unknownCall("readFile", arguments), true, nil
	}
	r.lastRead = Input{Path: name, Text: text, First: 1}
	// Whatever is made of the file, its lines may be the cause.
	file := &Value{Node: yamlnode.List()}
	for i, line := range strings.Split(text, "\n") {
		v := &Value{Origin: Origin{At: release.Location{Path: name, Line: i + 1}, Text: line}, Node: yamlnode.String(line)}
		file.Items, r.copies[strings.TrimSpace(line)] = append(file.Items, v), &v.Origin
	}
	r.run.action.read(&Origin{Collection: file})
	return text, true, nil
}
