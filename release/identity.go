package release

import "strings"

// Field names one or more properties of a release. Fields combine with |.
type Field uint8

// The properties that a change can touch.
const (
	Cluster Field = 1 << iota
	Namespace
	Name
	StorageNamespace
	StorageDriver
	Chart
	Owner

	// IdentityFields are the fields by which Helm knows a release.
	IdentityFields = Cluster | Namespace | Name | StorageNamespace | StorageDriver
)

var fieldNames = []string{"cluster", "namespace", "release name", "storage namespace", "storage driver", "chart", "owner"}

// Has reports whether f holds any of the given fields.
func (f Field) Has(fields Field) bool { return f&fields != 0 }

// Each returns the single fields of f, the most significant first.
func (f Field) Each() []Field {
	var fields []Field
	for field := Cluster; field <= Owner; field <<= 1 {
		if f.Has(field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// String returns the fields in plain words.
func (f Field) String() string {
	var names []string
	for i, name := range fieldNames {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Identity is how Helm finds a release. Every part is effective: defaults are
// already applied.
type Identity struct {
	Cluster          Value
	Namespace        Value
	Name             Value
	StorageNamespace Value
	// StorageDriver is empty for Helm's default, Secrets.
	StorageDriver Value
}

// String returns NAMESPACE/NAME.
func (id Identity) String() string {
	return id.Namespace.String() + "/" + id.Name.String()
}

// StoresInOwnNamespace reports whether Helm's records are in the release's namespace.
func (id Identity) StoresInOwnNamespace() bool { return id.StorageNamespace == id.Namespace }

// Key returns the parts under which Helm stores the release. Two owners with
// equal keys manage one release.
func (id Identity) Key() Identity {
	id.Namespace = Value{}
	return id
}
