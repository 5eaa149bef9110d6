// Package manifest reads YAML files as kustomize does, and keeps the positions
// that kustomize forgets.
package manifest

import (
	"errors"
	"iter"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// File is a parsed file. It depends on the content alone, never on the path.
type File struct {
	Text string
	// Docs holds the documents that are not empty, and the items of lists.
	Docs []*Doc
	// Err is the first error in the syntax; Docs then lacks that document.
	Err *source.Error
	// Unreadable says why not even the kinds of its objects can be read offline.
	Unreadable string
}

// Encrypted is why most files are Unreadable.
const Encrypted = "it is encrypted"

// Doc is one YAML document.
type Doc struct {
	yamlnode.Node
	Meta
	// First and Last are the lines that it spans.
	First, Last int
	// JSONErr is set for what parses, but may not survive the conversion to JSON.
	JSONErr *source.Error
	// Weight is about what one pass of kustomize over it costs, in values.
	Weight int
}

// Parse reads a file, however it is encoded.
func Parse(data []byte) *File {
	file := &File{Text: strings.ReplaceAll(string(source.Text(data)), "\r\n", "\n")}
	if strings.HasPrefix(file.Text, "\uFEFF") {
		file.Err = source.ErrorAt(1, errors.New("it starts with two byte order marks, and kustomize takes the second for text"))
	}
	r := newReader()
	for section, err := range sections(file.Text) {
		if err == nil {
			err = file.add(section, r)
		}
		if file.Err == nil {
			file.Err = err
		}
	}
	if source.IsEncrypted(data) || IsEncrypted(file.First().Text("kind")) {
		file.Unreadable = Encrypted
	}
	return file
}

// First returns the first document, or the zero Node.
func (f *File) First() yamlnode.Node {
	if len(f.Docs) == 0 {
		return yamlnode.Node{}
	}
	return f.Docs[0].Node
}

// ParseOne returns the first document of a text, or the zero Node.
func ParseOne(text string) yamlnode.Node { return Parse([]byte(text)).First() }

type section struct {
	text        string
	first, last int
}

// sections mirrors splitDocuments of kyaml v0.21: each document is parsed alone,
// so an alias cannot reach into another.
func sections(text string) iter.Seq2[section, *source.Error] {
	return func(yield func(section, *source.Error) bool) {
		for line := 1; ; {
			end := strings.Index(text, "\n---")
			separator, rest, closed := strings.Cut(text[end+1:], "\n")
			if end < 0 || !closed {
				yield(section{text, line, line + strings.Count(text, "\n")}, nil)
				return
			}
			last := line + strings.Count(text[:end], "\n")
			var err *source.Error
			if after := strings.TrimSpace(separator[3:]); after != "" && after[0] != '#' {
				err = source.ErrorAt(last+1, errors.New("kustomize takes nothing but a comment after ---"))
			}
			if !yield(section{text[:end+1], line, last}, err) {
				return
			}
			text, line = rest, last+2
		}
	}
}

func (f *File) add(p section, r *reader) *source.Error {
	r.comparisons, r.jsonErr = 0, nil
	start, first := r.Values(), len(f.Docs)
	for root, err := range r.Documents(p.text, p.first) {
		if err != nil {
			return err
		}
		f.addDoc(root, p.first, p.last, r.jsonErr)
		break
	}
	for _, doc := range f.Docs[first:] {
		doc.Weight = (r.Values() - start + r.comparisons/comparisonsPerValue) / (len(f.Docs) - first)
	}
	return nil
}

func (f *File) addDoc(root yamlnode.Node, first, last int, jsonErr *source.Error) {
	if !root.Exists() || !root.IsScalar() && len(root.Content) == 0 {
		return
	}
	meta := MetaOf(root)
	if !strings.HasSuffix(meta.Kind, "List") || root.Get("items").Node == nil {
		f.Docs = append(f.Docs, &Doc{Node: root, Meta: meta, First: first, Last: last, JSONErr: jsonErr})
		return
	}
	items := root.Items("items")
	for i, item := range items {
		end := last
		if i+1 < len(items) {
			end = max(item.Line, items[i+1].Line-1)
		}
		f.addDoc(item, item.Line, end, jsonErr)
	}
}
