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
	errTooLarge   = source.Limit("it is larger than the limit of %d GiB", maxSize>>30)
	errLargeValue = source.Limit("it has a single value larger than the limit of %d MiB", maxValue>>20)
)

// scanner finds the JSON objects that begin a line, among lines of text.
type scanner struct {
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

func newScanner(from io.Reader) *scanner {
	return &scanner{
		source: transform.NewReader(from, unicode.BOMOverride(transform.Nop)),
		buffer: make([]byte, chunk),
		blank:  true,
	}
}

// nextObject returns a decoder that stands before the next object, or io.EOF.
func (s *scanner) nextObject() (*jsontext.Decoder, error) {
	if s.decoder != nil && s.decoder.PeekKind() == '{' {
		return s.decoder, nil
	}
	s.dropDecoder()
	for {
		if err := s.fill(); err != nil {
			return nil, err
		}
		if s.skipping {
			line, _, found := bytes.Cut(s.pending, []byte("\n"))
			s.advance(len(line))
			s.skipping = !found
			continue
		}
		s.advance(len(s.pending) - len(bytes.TrimLeft(s.pending, " \t\r\n")))
		if len(s.pending) == 0 {
			continue
		}
		s.blank = false
		if s.skipping = s.pending[0] != '{'; !s.skipping {
			s.start = s.offset
			s.decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			return s.decoder, nil
		}
	}
}

// skipLine gives up an object that turned out to be text.
func (s *scanner) skipLine() {
	s.dropDecoder()
	s.skipping = true
}

// dropDecoder takes back what the decoder has read ahead.
func (s *scanner) dropDecoder() {
	if s.decoder == nil {
		return
	}
	unread := s.decoder.UnreadBuffer()
	s.pending = slices.Concat(unread, s.pending)
	s.offset -= int64(len(unread))
	s.decoder = nil
}

// Read feeds the decoder.
func (s *scanner) Read(p []byte) (int, error) {
	if s.offset-s.start-s.decoder.InputOffset() > maxValue {
		s.err = errLargeValue
	}
	if err := s.fill(); err != nil {
		return 0, err
	}
	n := copy(p, s.pending)
	s.advance(n)
	return n, nil
}

func (s *scanner) advance(n int) {
	s.pending = s.pending[n:]
	s.offset += int64(n)
}

func (s *scanner) fill() error {
	if s.offset > maxSize {
		s.err = errTooLarge
	}
	if s.err != nil || len(s.pending) > 0 {
		return s.err
	}
	n, err := io.ReadFull(s.source, s.buffer)
	s.pending = s.buffer[:n]
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return err
}
