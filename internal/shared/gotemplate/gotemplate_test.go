package gotemplate_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/Masterminds/sprig/v3"

	"github.com/helmguard/helmguard/internal/shared/gotemplate"
	"github.com/helmguard/helmguard/internal/shared/token"
)

func run(text string) (gotemplate.Result, error) {
	engine := gotemplate.Engine{Functions: sprig.HermeticTxtFuncMap(), FollowsUnknowns: true}
	parsed, err := engine.Parse(text, "error")
	if err != nil {
		return gotemplate.Result{}, err
	}
	return parsed.Execute(map[string]string{"known": "shop", "unknown": token.Of("stage")})
}

func TestUnknownsAreFollowed(t *testing.T) {
	for _, test := range []struct {
		text, want string
		guessed    bool
	}{
		{`{{ .known | upper }}`, "SHOP", false},
		{`{{ printf "%s-%s" .known .unknown }}`, "shop-${stage}", false},
		{`{{ .unknown | upper }}`, "${upper(stage)}", false},
		{`{{ if eq .known "shop" }}a{{ end }}`, "a", false},
		{`{{ if eq .unknown "prod" }}a{{ else }}b{{ end }}`, "b", true},
		{`{{ with .unknown }}a{{ end }}`, "a", true},
		{`{{ hasPrefix "p" .unknown }}`, "false", true},
	} {
		got, err := run(test.text)
		if err != nil || token.Show(got.Text) != test.want || got.Guessed != test.guessed {
			t.Errorf("%s gives %q, guessed %t, %v", test.text, token.Show(got.Text), got.Guessed, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]error{
		`{{ .known `:                      gotemplate.ErrSyntax,
		`{{ nosuch }}`:                    gotemplate.ErrUnknownFunction,
		`{{ _step }}`:                     gotemplate.ErrUnknownFunction,
		`{{ fail "hunter2" }}`:            gotemplate.ErrFails,
		`{{ range 2000000000 }}{{ end }}`: gotemplate.ErrTooLarge,
		`{{ until 2000000000 }}`:          gotemplate.ErrTooLarge,
		`{{ repeat 2000000000 "x" }}`:     gotemplate.ErrTooLarge,
		`{{ $a := "x" }}{{ range 99 }}{{ $a = print $a $a }}{{ end }}`: gotemplate.ErrTooLarge,
		`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ toJson $a }}`:     gotemplate.ErrTooLarge,
		`{{ range 900000 }}twenty bytes of text{{ end }}`:              gotemplate.ErrTooLarge,
	} {
		if _, err := run(text); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", text, err, want)
		}
	}
	if _, err := run(`{{ .absent }}`); err == nil || err.Error() != `a template uses the key "absent", which is not set` {
		t.Errorf("a missing key gives %v", err)
	}
}

func TestFields(t *testing.T) {
	engine := gotemplate.Engine{Functions: sprig.TxtFuncMap(), FollowsUnknowns: true}
	parsed, err := engine.Parse(`{{ .a.b }}{{ if $.c }}{{ index .d "e" "f" }}{{ end }}`, "zero")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range [][]string{{"a", "b"}, {"c"}, {"d", "e", "f"}} {
		if !slices.ContainsFunc(parsed.Fields, func(keys []string) bool { return slices.Equal(keys, want) }) {
			t.Errorf("%v lacks %v", parsed.Fields, want)
		}
	}
}
