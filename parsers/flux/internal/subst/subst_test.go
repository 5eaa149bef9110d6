package subst

import (
	"testing"

	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

func TestApply(t *testing.T) {
	values := map[string]Var{"APP": {Value: "web"}, "ZONE": {Value: `"00"`}, "COUNT": {Value: "3"}, "SEALED": {Value: token.Of("SEALED, encrypted")}}
	for _, test := range []struct{ text, closed, open string }{
		{"${APP}-api", `"web-api"`, `"web-api"`},
		{"$APP $${APP}", `"$APP ${APP}"`, `"$APP ${APP}"`},
		{"${APP^^}", `"WEB"`, `"WEB"`},
		{"${COUNT}", `3`, `3`},
		{"${ZONE}", `"00"`, `"00"`},
		{"${TEAM}", `null`, `"${TEAM}"`},
		{"a-${TEAM}", `"a-"`, `"a-${TEAM}"`},
		{"${TEAM:=${APP}}", `"web"`, `"${TEAM:=${APP}}"`},
		{"${SEALED^^}", `"${${SEALED, encrypted}^^}"`, `"${${SEALED, encrypted}^^}"`},
	} {
		for open, want := range map[bool]string{false: test.closed, true: test.open} {
			run := Run{Cache: &Cache{}, Vars: &Vars{Values: values, Open: open}}
			if got := token.Show(run.Apply(yamlnode.String(test.text)).Flow()); got != want || run.Err != nil {
				t.Errorf("%s (open: %t) gives %s and %v, want %s", test.text, open, got, run.Err, want)
			}
		}
	}
}
