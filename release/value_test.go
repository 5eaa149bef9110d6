package release

import (
	"fmt"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	stage, team := Unknown("STAGE"), Unknown("TEAM")
	for name, test := range map[string]struct {
		a, b Value
		want Relation
	}{
		"equal text":               {Known("web"), Join(Known("w"), Known("eb")), Same},
		"other text":               {Known("web"), Known("api"), Different},
		"the same unknown":         {Join(Known("web-"), stage), Join(Known("web"), Known("-"), stage), Same},
		"other text around it":     {Join(Known("web-"), stage), Join(Known("api-"), stage), Different},
		"another unknown":          {stage, team, Unresolved},
		"unknown is not empty":     {stage, Value{}, Unresolved},
		"text that looks unknown":  {Known("${STAGE}"), stage, Unresolved},
		"a secret and its content": {Secret(Known("web")), Known("web"), Same},
	} {
		if got := test.a.Compare(test.b); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestSecretsNeverPrint(t *testing.T) {
	secret := Join(Known("web-"), Secret(Known("hunter2")))
	text, known := secret.Text()
	r := Release{Identity: Identity{Name: secret}, Chart: secret}
	if printed := fmt.Sprintf("%s %v %+v %#v %#v", text, secret, r, secret, r); known || strings.Contains(printed, "hunter2") {
		t.Errorf("known is %t, and it prints as %s", known, printed)
	}
}
