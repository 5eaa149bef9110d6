package source

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns data as UTF-8 without a byte order mark. UTF-16 is known by its mark.
func Text(data []byte) []byte {
	if len(data) < 2 || data[0] < 0xEF {
		return data
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return data
	}
	return text
}

// Encoding returns the byte order mark of data, and the encoding of the rest.
func Encoding(data []byte) (string, encoding.Encoding) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return "\uFEFF", encoding.Nop
	default:
		return "", encoding.Nop
	}
}

// SplitLines returns the lines of text without their ends.
func SplitLines(text []byte) []string {
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// Lines returns the decoded lines of a file, and none if it cannot be read.
func Lines(tree fs.FS, name string) []string {
	data, err := fs.ReadFile(tree, name)
	if err != nil {
		return nil
	}
	return SplitLines(Text(data))
}

// encryptionMarks start the files of git-crypt, Ansible Vault, age, PGP and transcrypt.
var encryptionMarks = []string{
	"\x00GITCRYPT", "$ANSIBLE_VAULT", "age-encryption.org/", "-----BEGIN AGE ", "-----BEGIN PGP MESSAGE", "U2FsdGVk",
}

// IsEncrypted reports whether git holds a file's content in a form that cannot be
// read: encrypted as a whole, or as a pointer of Git LFS.
func IsEncrypted(data []byte) bool {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	return slices.ContainsFunc(encryptionMarks, starts) || starts("version https://git-lfs.")
}
