package preview

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	maxSize = 4 << 30
	// maxValue bounds what the decoder must hold at once: one string, or one input that is kept.
	maxValue = 64 << 20
	chunk    = 64 << 10
)

var (
	errTooLarge   = source.Limit("it is larger than the limit of 4 GiB")
	errLargeValue = source.Limit("it has a single value larger than the limit of 64 MiB")
)

// input finds the JSON objects that begin a line, among lines of text.
type input struct {
	source  io.Reader
	buffer  []byte
	pending []byte
	// offset is the position of pending in the source, and start that of the decoder's first byte.
	offset, start int64
	decoder       *jsontext.Decoder
	// skipping is set while the rest of a line is text.
	skipping bool
	// blank is set as long as there was only white space.
	blank bool
	// err is the first failure of the source, or the limit that was exceeded.
	err error
}

func newInput(from io.Reader) *input {
	return &input{
		source: transform.NewReader(from, unicode.BOMOverride(transform.Nop)),
		buffer: make([]byte, chunk),
		blank:  true,
	}
}

// nextObject returns a decoder that stands before the next object, or io.EOF.
func (in *input) nextObject() (*jsontext.Decoder, error) {
	if in.decoder != nil && in.decoder.PeekKind() == '{' {
		return in.decoder, nil
	}
	in.dropDecoder()
	for {
		if err := in.fill(); err != nil {
			return nil, err
		}
		if in.skipping {
			line, _, found := bytes.Cut(in.pending, []byte("\n"))
			in.advance(len(line))
			in.skipping = !found
			continue
		}
		in.advance(len(in.pending) - len(bytes.TrimLeft(in.pending, " \t\r\n")))
		if len(in.pending) == 0 {
			continue
		}
		in.blank = false
		if in.skipping = in.pending[0] != '{'; !in.skipping {
			in.start = in.offset
			in.decoder = jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			return in.decoder, nil
		}
	}
}

// abandonLine gives up an object that turned out to be text.
func (in *input) abandonLine() {
	in.dropDecoder()
	in.skipping = true
}

// dropDecoder takes back what the decoder has read ahead.
func (in *input) dropDecoder() {
	if in.decoder == nil {
		return
	}
	unread := in.decoder.UnreadBuffer()
	in.pending = slices.Concat(unread, in.pending)
	in.offset -= int64(len(unread))
	in.decoder = nil
}

// Read feeds the decoder.
func (in *input) Read(p []byte) (int, error) {
	if in.offset-in.start-in.decoder.InputOffset() > maxValue {
		in.err = errLargeValue
	}
	if err := in.fill(); err != nil {
		return 0, err
	}
	n := copy(p, in.pending)
	in.advance(n)
	return n, nil
}

func (in *input) advance(n int) {
	in.pending = in.pending[n:]
	in.offset += int64(n)
}

func (in *input) fill() error {
	if in.offset > maxSize {
		in.err = errTooLarge
	}
	if in.err != nil || len(in.pending) > 0 {
		return in.err
	}
	n, err := io.ReadFull(in.source, in.buffer)
	in.pending = in.buffer[:n]
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	if !errors.Is(err, io.EOF) {
		in.err = err
	}
	return err
}
