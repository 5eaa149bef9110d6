package source

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/helmguard/helmguard/release"
)

// ErrLimit is the kind of every error by which helmguard refuses what the real
// tool may take. Such input is deployed, so it never counts as already broken.
var ErrLimit = errors.New("past a limit of helmguard")

type limitError string

func (e limitError) Error() string { return string(e) }
func (limitError) Unwrap() error   { return ErrLimit }

// Limit returns an error of the kind [ErrLimit].
func Limit(format string, args ...any) error { return limitError(fmt.Sprintf(format, args...)) }

// Error is something wrong in a file of the repository.
type Error struct {
	// At has no Path where the caller knows the file, and no Line where that is not known.
	At release.Location
	// Duplicate is the other location, where something is written twice.
	Duplicate release.Location
	// Reason is a clause that quotes no value.
	Reason string
	// Unreadable is set when the reason may be content that cannot be read offline.
	Unreadable bool
	// Limit is set when the reason is a limit of helmguard, and the real tool may accept the file.
	Limit bool
}

// NewError gives an error a location. Its text must quote no value.
func NewError(at release.Location, err error) *Error {
	return &Error{At: at, Reason: err.Error(), Limit: errors.Is(err, ErrLimit)}
}

// ErrorAt is [NewError] for a line of a file whose path is not known yet.
func ErrorAt(line int, err error) *Error { return NewError(release.Location{Line: line}, err) }

func (e *Error) Error() string {
	if e.At.Path == "" {
		return e.Reason
	}
	return e.At.String() + ": " + e.Reason
}

// In returns a copy of the error with a path. The Error may be nil.
func (e *Error) In(path string) *Error {
	if e == nil {
		return nil
	}
	located := *e
	located.At.Path = path
	return &located
}

// IsLimit reports whether there is an error, and it is a limit.
func (e *Error) IsLimit() bool { return e != nil && e.Limit }

// Invalid reports whether the real tool would refuse the file too. The Error may be nil.
func (e *Error) Invalid() bool { return e != nil && !e.Limit }

// WithoutPath strips the operation and the path from a file system's error.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
