package release

import "strconv"

// Location is a position in the repository. Lines and columns count from 1, and
// columns count characters. Zero means that the part is not known.
type Location struct {
	// Path is relative to the repository's root, with slashes and no symlinks.
	Path   string
	Line   int
	Column int
	// EndColumn is the first column after the subject, on the same line.
	EndColumn int
	// InBase is set when the location exists only in base, as in a deleted file.
	InBase bool
}

// String returns PATH:LINE, or PATH when the line is not known.
func (l Location) String() string {
	if l.Line == 0 {
		return l.Path
	}
	return l.Path + ":" + strconv.Itoa(l.Line)
}

// Lines are those from First to Last of a file. With no Last, they are the whole file.
type Lines struct {
	Path        string
	First, Last int
}

// Related is a further location that helps to explain a finding.
type Related struct {
	Location Location
	// Label says what is there, as a short phrase.
	Label string
}

// Fix is a change to head that keeps the old identity and the author's intent.
type Fix struct {
	// Description is a verb phrase, such as "pin releaseName to web".
	Description string
	Edits       []Edit
}

// Edit replaces whole lines of a head file, or creates the file.
type Edit struct {
	Path string
	// Line is the first line removed, or the line before which Insert goes.
	// One past the last line appends.
	Line   int
	Remove int
	// Insert holds lines without their ends; the file's own are used.
	Insert []string
}
