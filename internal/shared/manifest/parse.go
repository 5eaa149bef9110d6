// Package manifest reads YAML files as kustomize does, and keeps the positions
// that kustomize forgets.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// File is a parsed file. It depends on the content alone, never on the path.
type File struct {
	Text string
	// Docs holds the documents that are not empty, and the items of lists.
	Docs []*Doc
	// Err is the first fault in the syntax; Docs then lacks that document.
	Err *Fault
	// Locked says why not even the kinds of its objects can be read offline.
	Locked string
}

// Encrypted is why most files are Locked.
const Encrypted = "it is encrypted"

// Fault is something wrong at a line of a file. It never quotes the file.
type Fault struct {
	Line   int
	Reason string
	// Limit is set when the file may be valid, but is beyond what is safe to expand.
	Limit bool
}

// NewFault places an error, whose text must quote no value.
func NewFault(line int, err error) *Fault {
	return &Fault{Line: line, Reason: err.Error(), Limit: errors.Is(err, source.ErrLimit)}
}

// Expands reports whether a parser without limits would not end on the text.
func (f *Fault) Expands() bool { return f != nil && (f.Limit || f.Reason == errSelfAlias.Error()) }

// Doc is one YAML document.
type Doc struct {
	Node
	Meta
	// First and Last are the lines that it spans.
	First, Last int
	// Odd is set for what parses, but may not survive the conversion to JSON.
	Odd *Fault
	// Weight is about what one pass of kustomize over it costs, in values.
	Weight int
}

// Parse reads a file, however it is encoded.
func Parse(data []byte) *File {
	file := &File{Text: strings.ReplaceAll(string(source.Text(data)), "\r\n", "\n")}
	if strings.HasPrefix(file.Text, "\uFEFF") {
		file.Err = &Fault{Line: 1, Reason: "it starts with two byte order marks, and kustomize takes the second for text"}
	}
	budget := MaxNodes
	for piece, fault := range pieces(file.Text) {
		if fault == nil {
			fault = file.add(piece, &budget)
		}
		if file.Err == nil {
			file.Err = fault
		}
	}
	if source.IsEncrypted(data) || len(file.Docs) > 0 && IsEncrypted(file.Docs[0].Kind) {
		file.Locked = Encrypted
	}
	return file
}

// ParseOne returns the first document of a text, or the zero Node.
func ParseOne(text string) Node {
	if file := Parse([]byte(text)); len(file.Docs) > 0 {
		return file.Docs[0].Node
	}
	return Node{}
}

type piece struct {
	text        string
	first, last int
}

// pieces mirrors splitDocuments of kyaml v0.21: each document is parsed alone,
// so an alias cannot reach into another.
func pieces(text string) iter.Seq2[piece, *Fault] {
	return func(yield func(piece, *Fault) bool) {
		for line := 1; ; {
			end := strings.Index(text, "\n---")
			separator, rest, closed := strings.Cut(text[end+1:], "\n")
			if end < 0 || !closed {
				yield(piece{text, line, line + strings.Count(text, "\n")}, nil)
				return
			}
			last := line + strings.Count(text[:end], "\n")
			var fault *Fault
			if after := strings.TrimSpace(separator[3:]); after != "" && after[0] != '#' {
				fault = &Fault{Line: last + 1, Reason: "kustomize takes nothing but a comment after ---"}
			}
			if !yield(piece{text[:end+1], line, last}, fault) {
				return
			}
			text, line = rest, last+2
		}
	}
}

func (f *File) add(p piece, budget *int) *Fault {
	// The library builds the whole tree before anything can count it.
	if strings.Count(p.text, ",")+strings.Count(p.text, "\n") > MaxNodes {
		return NewFault(p.first, errTooManyValues)
	}
	var document yaml.Node
	if err := yaml.NewDecoder(strings.NewReader(p.text)).Decode(&document); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return syntaxFault(err, p)
	}
	if len(document.Content) == 0 {
		return nil
	}
	r, start := resolver{offset: p.first - 1, budget: budget}, *budget
	root := Node{r.resolve(document.Content[0], 0)}
	if r.fault != nil {
		return r.fault
	}
	first := len(f.Docs)
	f.addDoc(root, p.first, p.last, r.odd)
	for _, doc := range f.Docs[first:] {
		doc.Weight = (start - *budget + r.comparisons/comparisonsPerValue) / (len(f.Docs) - first)
	}
	return nil
}

func (f *File) addDoc(root Node, first, last int, odd *Fault) {
	if !root.Exists() || !root.IsScalar() && len(root.Content) == 0 {
		return
	}
	meta := MetaOf(root)
	if !strings.HasSuffix(meta.Kind, "List") || root.Get("items").Node == nil {
		f.Docs = append(f.Docs, &Doc{Node: root, Meta: meta, First: first, Last: last, Odd: odd})
		return
	}
	items := root.Items("items")
	for i, item := range items {
		end := last
		if i+1 < len(items) {
			end = max(item.Line, items[i+1].Line-1)
		}
		f.addDoc(item, item.Line, end, odd)
	}
}

// syntaxFault makes the library's line count from the top of the file.
func syntaxFault(err error, p piece) *Fault {
	line, reason := source.YAMLFault(err, p.text)
	return &Fault{Line: p.first + max(0, line-1), Reason: fmt.Sprintf("it is not valid YAML (%s)", reason)}
}
