package planfile

import (
	"bytes"
	"encoding/json"
)

// Object holds the few attributes that are read, of a resource's value or of the
// marks that say which parts are sensitive.
type Object struct {
	// Present is false for null.
	Present bool
	// Marked is set when the whole object is marked.
	Marked bool
	// Name and Namespace are those of the metadata block where there is no name attribute.
	Name, Namespace, Chart, UpgradeInstall Leaf
}

// Leaf is a string or a bool. It is zero for anything else.
type Leaf struct {
	Text   string
	IsText bool
	True   bool
}

// UnmarshalJSON accepts any value, since every provider has its own schema.
func (l *Leaf) UnmarshalJSON(data []byte) error {
	l.True, l.IsText = string(data) == "true", data[0] == '"'
	if l.IsText {
		return json.Unmarshal(data, &l.Text)
	}
	return nil
}

// UnmarshalJSON accepts any value, since every provider has its own schema.
func (o *Object) UnmarshalJSON(data []byte) error {
	if o.Marked, o.Present = string(data) == "true", data[0] == '{'; !o.Present {
		return nil
	}
	var attributes struct {
		Name           *Leaf           `json:"name"`
		Namespace      Leaf            `json:"namespace"`
		Chart          Leaf            `json:"chart"`
		UpgradeInstall Leaf            `json:"upgrade_install"`
		Metadata       json.RawMessage `json:"metadata"`
	}
	err := json.Unmarshal(data, &attributes)
	o.Namespace, o.Chart, o.UpgradeInstall = attributes.Namespace, attributes.Chart, attributes.UpgradeInstall
	var metadata []struct {
		Name      Leaf `json:"name"`
		Namespace Leaf `json:"namespace"`
	}
	if attributes.Name != nil {
		o.Name = *attributes.Name
	} else if json.Unmarshal(attributes.Metadata, &metadata) == nil && len(metadata) > 0 {
		o.Name, o.Namespace = metadata[0].Name, metadata[0].Namespace
	}
	return err
}

// stringsIn returns every string of a JSON value that is no key.
func stringsIn(data json.RawMessage) []string {
	var found []string
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		isKey := bytes.HasPrefix(bytes.TrimSpace(data[decoder.InputOffset():]), []byte(":"))
		if text, ok := token.(string); ok && !isKey {
			found = append(found, text)
		}
	}
	return found
}
