package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/recipe"
)

func loadRecipes(t *testing.T) []recipe.Recipe {
	t.Helper()
	recipes, err := recipe.Load(projectRoot + "/testdata/recipes")
	if err != nil || len(recipes) == 0 {
		t.Fatal("no recipes found:", err)
	}
	return recipes
}

func TestRecipes(t *testing.T) {
	for _, r := range loadRecipes(t) {
		check := func(name string, c *casefile.Case) {
			t.Run(r.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				expect(t, c, run(t, unpack(t, c), checkArgs(c)...))
			})
		}
		for i, step := range r.Steps[1:] {
			if step.Commands == "" {
				check(fmt.Sprint(i+1), &casefile.Case{Base: r.Steps[i].Files, Head: step.Files, Omits: []string{"unread-change"}})
			}
		}
		check("hasty", &casefile.Case{Base: r.Steps[0].Files, Head: r.Hasty(), Wants: [][]string{strings.Fields(r.HastyFinding + " -")}})
	}
}

func TestGuideShowsOnlyTestedCode(t *testing.T) {
	t.Parallel()
	var tested strings.Builder
	for _, r := range loadRecipes(t) {
		for _, step := range r.Steps {
			tested.WriteString(step.Commands)
			for _, data := range step.Files {
				tested.Write(data)
			}
		}
	}
	guide := (&folder{t, projectRoot}).read("docs/keeping-data.md")
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(guide, -1) {
		for line := range strings.Lines(block[1]) {
			if !strings.Contains(tested.String(), strings.TrimLeft(line, " ")) {
				t.Errorf("no recipe has %q", line)
			}
		}
	}
}
