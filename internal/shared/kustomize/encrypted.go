package kustomize

import (
	"crypto/sha256"
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// EncryptedKeys starts the made-up key that stands for all those of an encrypted env file.
const EncryptedKeys = "helmguard.encrypted."

// valueFile is file for one value of a generator. What is encrypted as a whole
// becomes a value in the form of SOPS, so that it is an unknown and not its ciphertext.
func (p rewriter) valueFile(reference string) string {
	name := p.file(reference)
	p.replaceEncrypted(name, "")
	return name
}

// envFile is valueFile for a file that holds the keys too.
func (p rewriter) envFile(reference string) string {
	name := p.file(reference)
	if p.replaceEncrypted(name, EncryptedKeys+name+"=") {
		p.gaps = append(p.gaps, release.Gap{Path: p.inputs[reference].Path, Reason: manifest.Encrypted})
	}
	return name
}

// replaceEncrypted reports whether an input is encrypted as a whole, and then replaces it.
func (p rewriter) replaceEncrypted(name, prefix string) bool {
	data := []byte(p.files[name])
	encrypted := source.IsEncrypted(data)
	if encrypted {
		p.files[name] = fmt.Sprintf("%sENC[%.8x]", prefix, sha256.Sum256(data))
	}
	return encrypted
}
