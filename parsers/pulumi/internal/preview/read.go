// Package preview reads the JSON forms of `pulumi preview` as a stream, and
// keeps only what affects Helm releases.
package preview

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Command makes the preview that shows the most.
const Command = "pulumi preview --json --show-sames --show-replacement-steps"

// File is the content of one input: usually one stack's preview.
type File struct {
	Stacks []*Stack
	// Secrets are the credentials and secret values that the input holds in the clear.
	Secrets []string
}

var (
	errEmpty     = errors.New("it is empty, which is what Pulumi leaves when it cannot find the stack or log in")
	errText      = errors.New("it holds no JSON object, so it may be the text that Pulumi prints for people")
	errOtherJSON = errors.New("it is JSON, but has neither a preview's steps nor engine events")
	errTruncated = errors.New("it ends before the preview does")
)

// otherKinds tells similar files by a member of their top-level object.
var otherKinds = map[string]string{
	"resourcePlans":     "a plan from --save-plan, which lacks the old values",
	"deployment":        "a stack export, which shows no change",
	"checkpoint":        "a stack's state file, which shows no change",
	"summary":           "a summary from --output json, which lacks the inputs",
	"terraform_version": "Terraform's output, which goes to --terraform-plan",
}

// Read decodes a --json document, streamed events or an event log. Lines of text
// around the JSON are skipped. No error quotes the input.
func Read(from io.Reader) (*File, error) {
	r := &reader{scanner: newScanner(from), noPreview: errText}
	err := r.readAll()
	switch {
	case err != nil:
	case len(r.file.Stacks) > 0:
		return &r.file, nil
	case r.scanner.blank:
		err = errEmpty
	default:
		err = r.noPreview
	}
	return nil, fmt.Errorf("%w; make the preview with `%s`", err, Command)
}

type reader struct {
	scanner *scanner
	file    File
	// stream collects the preview that is being read.
	stream *builder
	// inPreview is set once the current object is known to be part of a preview.
	inPreview bool
	// noPreview is the error for an input without a preview.
	noPreview error
}

func (r *reader) readAll() error {
	for {
		decoder, err := r.scanner.nextObject()
		if errors.Is(err, io.EOF) {
			return r.closeStream()
		}
		if err == nil {
			err = r.readObject(decoder)
		}
		var syntax *jsontext.SyntacticError
		var semantic *json.SemanticError
		switch {
		case err == nil:
		case r.scanner.err != nil:
			return r.scanner.err
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errTruncated
		case errors.As(err, &syntax) && !r.inPreview:
			// A line of text may begin with a brace.
			r.scanner.skipLine()
		case errors.As(err, &syntax):
			return fmt.Errorf("it is not valid JSON, or is nested too deeply, near byte %d", r.scanner.start+syntax.ByteOffset)
		case errors.As(err, &semantic):
			return fmt.Errorf("the value near byte %d has a type that no preview has there", r.scanner.start+semantic.ByteOffset)
		default:
			return err
		}
	}
}

// readObject reads one top-level object: a whole document, or one event.
func (r *reader) readObject(decoder *jsontext.Decoder) error {
	r.inPreview = false
	var document *builder
	var config values
	err := members(decoder, func(name string) error {
		switch name {
		case "steps", "diagnostics", "changeSummary":
			if r.inPreview = true; document == nil {
				document = newBuilder(false)
			}
			return document.readMember(name, decoder)
		case "sequence", "preludeEvent", "resourcePreEvent", "diagnosticEvent", "policyEvent", "summaryEvent":
			r.inPreview = true
			return r.readEvent(name, decoder)
		case "config":
			return json.UnmarshalDecode(decoder, &config)
		}
		if kind, ok := otherKinds[name]; ok {
			r.noPreview = errors.New("it is " + kind)
		}
		return decoder.SkipValue()
	})
	if err != nil {
		return err
	}
	if errors.Is(r.noPreview, errText) {
		r.noPreview = errOtherJSON
	}
	if document != nil && document.complete {
		document.config = config
		r.add(document)
	}
	return nil
}

func (r *reader) readEvent(name string, decoder *jsontext.Decoder) error {
	if name == "sequence" {
		return decoder.SkipValue()
	}
	if name == "preludeEvent" && r.stream != nil && r.stream.config != nil {
		if err := r.closeStream(); err != nil {
			return err
		}
	}
	if r.stream == nil {
		r.stream = newBuilder(true)
	}
	return r.stream.readMember(name, decoder)
}

func (r *reader) closeStream() error {
	if r.stream == nil {
		return nil
	}
	if !r.stream.complete {
		return errTruncated
	}
	r.add(r.stream)
	r.stream = nil
	return nil
}

func (r *reader) add(b *builder) {
	r.file.Stacks = append(r.file.Stacks, b.finish())
	r.file.Secrets = slices.AppendSeq(r.file.Secrets, maps.Keys(b.secrets))
}

// members calls visit before each value of an object, which visit must read.
func members(decoder *jsontext.Decoder, visit func(name string) error) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := visit(token.String()); err != nil {
			return err
		}
	}
}

// elements decodes an array, or null, one element at a time.
func elements[T any](decoder *jsontext.Decoder, visit func(*T) error) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, new([]T))
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != ']' {
		var element T
		if err := json.UnmarshalDecode(decoder, &element); err != nil {
			return err
		}
		if err := visit(&element); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}
