// Package manifest reads YAML files as kustomize does, and keeps the positions
// that kustomize forgets.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/source"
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

// Fault is something wrong at a line of a file. It never quotes the file.
type Fault struct {
	Line   int
	Reason string
	// Limit is set when the file is valid, but beyond what is safe to expand.
	Limit bool
}

// Doc is one YAML document.
type Doc struct {
	Node
	Meta
	// First and Last are the lines that it spans.
	First, Last int
	// Odd is set for what parses, but may not survive the conversion to JSON.
	Odd *Fault
}

// Parse reads a file, however it is encoded.
func Parse(data []byte) *File {
	file := &File{Text: strings.ReplaceAll(string(source.Text(data)), "\r\n", "\n")}
	budget := MaxNodes
	for piece, fault := range pieces(file.Text) {
		if fault == nil {
			fault = file.add(piece, &budget)
		}
		if file.Err == nil {
			file.Err = fault
		}
	}
	if strings.HasPrefix(file.Text, "\x00GITCRYPT") || len(file.Docs) > 0 && IsEncrypted(file.Docs[0].Kind) {
		file.Locked = "it is encrypted"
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
		return &Fault{Line: p.first, Reason: tooManyValues, Limit: true}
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
	r := resolver{offset: p.first - 1, budget: budget}
	root := Node{r.resolve(document.Content[0], 0)}
	if r.fault != nil {
		return r.fault
	}
	f.addDoc(root, p.first, p.last, r.odd)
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
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	fault := &Fault{Line: p.first}
	if rest, ok := strings.CutPrefix(reason, "line "); ok {
		number, text, _ := strings.Cut(rest, ": ")
		if line, err := strconv.Atoi(number); err == nil {
			fault.Line, reason = p.first+line-1, text
		}
	}
	if anchor, ok := strings.CutPrefix(reason, "unknown anchor '"); ok {
		anchor, _, _ = strings.Cut(anchor, "'")
		if before, _, found := strings.Cut(p.text, "*"+anchor); found {
			fault.Line = p.first + strings.Count(before, "\n")
		}
		// What follows the * may be an unquoted password.
		reason = "an alias comes before its anchor, or has none in its document"
	}
	fault.Reason = fmt.Sprintf("it is not valid YAML (%s)", reason)
	return fault
}
