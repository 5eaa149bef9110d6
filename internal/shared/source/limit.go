package source

import (
	"errors"
	"fmt"
)

// ErrLimit is the kind of every error by which helmguard refuses what the real
// tool may take. Such input is deployed, so it never counts as already broken.
var ErrLimit = errors.New("past a limit of helmguard")

type limitError string

func (e limitError) Error() string { return string(e) }
func (limitError) Unwrap() error   { return ErrLimit }

// Limit returns an error of the kind [ErrLimit].
func Limit(format string, args ...any) error { return limitError(fmt.Sprintf(format, args...)) }
