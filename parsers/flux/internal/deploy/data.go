package deploy

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// DataSource is where the entries of a ConfigMap or a Secret come from.
type DataSource struct {
	// Ref names the object that holds them, and Original is that, or nil if the repository does not have it.
	Ref      Ref
	Original *AppliedObject
	// Objects are the copies on the way, and then the Original.
	Objects []*AppliedObject
}

// dataAt follows the copies that ResourceSets make. It mirrors copyResources of flux-operator v0.58.
func (c *Cluster) dataAt(ref Ref) DataSource {
	data := DataSource{Ref: ref}
	for {
		found := c.lookup(data.Ref)
		if found == nil || found.Applier().Failure() != nil && c.lookups == nil || slices.Contains(data.Objects, found) {
			return data
		}
		data.Objects = append(data.Objects, found)
		namespace, name, isCopy := strings.Cut(found.metadata("annotations", operatorGroup+"copyFrom").Text(), "/")
		if !isCopy || found.Applier().ID.Kind != kinds.ResourceSet {
			data.Original = found
			return data
		}
		data.Ref.Namespace, data.Ref.Name = namespace, name
	}
}

// Data returns the entries of a ConfigMap or a Secret. An encrypted value is an
// unknown that stays the same while its ciphertext does.
func (o *Object) Data() map[string]string {
	complete, _ := o.Complete()
	data := map[string]string{}
	for _, section := range []string{"data", "stringData"} {
		for key, node := range complete.Get(section).Entries() {
			value := node.Text()
			if o.Kind == kinds.Secret && section == "data" && !manifest.IsEncrypted(value) {
				decoded, err := base64.StdEncoding.DecodeString(value)
				if value = string(decoded); err != nil {
					value = token.Of(key)
				}
			}
			data[key] = unknownIfEncrypted(key, value)
		}
	}
	return data
}

// unknownIfEncrypted replaces an encrypted value by its unknown.
func unknownIfEncrypted(name, value string) string {
	if !manifest.IsEncrypted(value) {
		return value
	}
	return token.Of(fmt.Sprintf("%s, encrypted as %.4x", name, sha256.Sum256([]byte(value))))
}
