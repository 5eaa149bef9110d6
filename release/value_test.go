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
		"a start that cannot fit":  {Known("web"), Join(Known("api-"), stage), Different},
		"an end that cannot fit":   {Known("web"), Join(stage, Known("-api")), Different},
		"text that is too short":   {Known("web"), Join(Known("web-"), stage), Different},
		"a start and end overlap":  {Known("aba"), Join(Known("ab"), stage, Known("ba")), Different},
		"a middle that is missing": {Known("a-b"), Join(stage, Known("_"), team), Different},
		"text that may fit":        {Known("web-prod-1"), Join(Known("web-"), stage, Known("-"), team), Unresolved},
		"two starts that differ":   {Join(Known("web-"), stage), Join(Known("api-"), team), Different},
		"one start holds another":  {Join(Known("web"), stage), Join(Known("web-"), team), Unresolved},
		"a secret and its content": {Secret(Known("web")), Known("web"), Same},
	} {
		if got, back := test.a.Compare(test.b), test.b.Compare(test.a); got != test.want || back != test.want {
			t.Errorf("%s: got %d and %d, want %d", name, got, back, test.want)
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

func TestShort(t *testing.T) {
	long := strings.Repeat("x", longestExpression)
	for expression, want := range map[string]string{
		`lower(var.name)`: `lower(var.name)`,
		`coalesce("a.b", var.name, "` + long + `")`: `coalesce(var.name, ...)`,
		`format("` + long + `")`:                    `format(...)`,
		`var.on ? upper("` + long + `") : "b"`:      `var.on...`,
		`module.` + long + `.name`:                  `module.` + long + `.name`,
	} {
		if got := Join(Known("web-"), Unknown(expression)).Short().String(); got != "web-${"+want+"}" {
			t.Errorf("%s: got %s, want %s", expression, got, want)
		}
	}
	if got := Secret(Known(long)).Short().String(); got != Redacted {
		t.Errorf("a secret is shown as %s", got)
	}
}
