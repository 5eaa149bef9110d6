// Package tfsample generates Terraform configurations for tests and benchmarks.
package tfsample

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Sample describes one configuration. Equal Samples give equal files.
type Sample struct {
	// Seed decides what is declared.
	Seed uint64
	// Edit, unless it is 0, picks one word that is changed.
	Edit uint64
	// Arrangement decides the order, spacing and files of the blocks, and nothing else.
	Arrangement uint64
}

// Root is the folder of a sample's root. It calls a module and reads a
// catalogue and a chart, which lie outside it.
const Root = "infra"

// expressions give a string. A and B stand for expressions that give a word.
var expressions = []string{
	`A`,
	`"${A}-${B}"`,
	`format("%s-%03d-%s", A, length(B), upper(B))`,
	`lower(replace(title("${A} ${B}"), "/[ _]+/", "-"))`,
	`replace(A, "a", B)`,
	`join("-", sort([A, B, "m"]))`,
	`join("-", distinct(concat([A], [B, A])))`,
	`element(split("-", "${A}-${B}"), 5)`,
	`coalesce("", null, A)`,
	`lookup({ x = A }, "y", B)`,
	`lookup(merge({ x = A, y = "y" }, { x = B }), "x", "z")`,
	`try({ x = A }.y, [B][1], B)`,
	`can(regex("^[a-m]", A)) ? A : B`,
	`length(A) > length(B) || !startswith(A, "c") ? A : B`,
	`substr(sha256(A), 0, 8)`,
	`trimsuffix(trimprefix("x-${A}-y", "x-"), "-y")`,
	`keys({ (A) = 1, "${B}x" = 2 })[0]`,
	`values(zipmap(["b", "a"], [A, B]))[0]`,
	`flatten([[], [[A]], [B]])[1]`,
	`[for i, w in [A, B] : "${w}${i}" if i > 0][0]`,
	`join("", { for w in [A, B, A] : length(w) => w... }[length(A)])`,
	`([{ n = A }, { n = B }][*].n)[index(["p", "q"], "q")]`,
	`one(compact(["", A]))`,
	`tolist(setsubtract(toset([A, B, "zz"]), ["zz"]))[0]`,
	`jsondecode(jsonencode({ n = [A] })).n[0]`,
	`yamldecode("n: ${A}\nv: 1.10\nb: no").v`,
	`tostring(yamldecode("b: no").b)`,
	`base64decode(base64encode(A))`,
	`"%{for w in [A, B]}${w}-%{endfor}%{if contains([A], B)}same%{else}other%{endif}"`,
	`"${A}${max(1, 2) * 3 % 4 + sum([1, 2])}"`,
	`alltrue([true, A != ""]) && !anytrue([]) ? basename("x/${A}") : "no"`,
	`templatefile("${path.module}/../data/name.tpl", { word = A })`,
	`slice(reverse([A, B, "c"]), 1, 2)[0]`,
	`setproduct([A], [B, "z"])[0][1]`,
}

type generator struct {
	random *rand.Rand
	words  uint64
	edited uint64
	blocks []string
	files  map[string]string
}

// Files returns the files of the sample.
func (s Sample) Files() map[string]string {
	g := generate(s.Seed, 0)
	if s.Edit > 0 {
		g = generate(s.Seed, 1+s.Edit%g.words)
	}
	random := rand.New(rand.NewPCG(s.Arrangement, 1))
	random.Shuffle(len(g.blocks), func(i, j int) { g.blocks[i], g.blocks[j] = g.blocks[j], g.blocks[i] })
	count := 1 + random.IntN(5)
	for _, block := range g.blocks {
		if random.IntN(2) == 0 {
			block = "# A comment, in no particular place: ünïcödé.\n" + strings.ReplaceAll(block, "\n  ", "\n\t")
		}
		g.files[fmt.Sprintf("%s/part%d.tf", Root, random.IntN(count))] += block + "\n"
	}
	return g.files
}

func generate(seed, edited uint64) *generator {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), edited: edited, files: map[string]string{
		"chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
	}}
	g.files["data/name.tpl"] = "${word}-" + g.word()
	g.files["data/apps.yaml"] = fmt.Sprintf("one: &one\n  team: %s\ntwo:\n  <<: *one\nthree: {team: %s}\n", g.word(), g.word())
	g.files["modules/app/main.tf"] = fmt.Sprintf(`variable "app" {
  type = object({ name = string, team = optional(string, %q) })
}
%s
output "namespace" {
  value = helm_release.this.namespace
}
`, g.word(), resource("this", "", "var.app.name", "var.app.team"))
	for i := range 8 {
		g.release(fmt.Sprintf("r%d", i))
	}
	return g
}

func resource(label, repetition, name, namespace string) string {
	return fmt.Sprintf("resource \"helm_release\" %q {\n  %s\n  name = %s\n  namespace = %s\n  chart = \"${path.root}/../chart\"\n}\n",
		label, repetition, name, namespace)
}

func (g *generator) word() string {
	word := []string{"ash", "birch", "cedar", "elm", "maple", "oak", "rowan"}[g.random.IntN(7)]
	if g.words++; g.words == g.edited {
		return word + "s"
	}
	return word
}

func (g *generator) add(format string, args ...any) {
	g.blocks = append(g.blocks, fmt.Sprintf(format, args...))
}

// source returns an expression that gives a word, and declares what it needs.
func (g *generator) source() string {
	word := strconv.Quote(g.word())
	name := fmt.Sprintf("w%d", g.words)
	switch g.random.IntN(4) {
	case 0:
		return word
	case 1:
		g.add("locals {\n  %s = %s\n}\n", name, word)
		return "local." + name
	}
	g.add("variable %q {\n  type = string\n  default = %s\n}\n", name, word)
	for _, file := range []string{"terraform.tfvars", "b.auto.tfvars", "a.auto.tfvars"} {
		if g.random.IntN(4) == 0 {
			g.files[Root+"/"+file] += fmt.Sprintf("%s = %q\n", name, g.word())
		}
	}
	return "var." + name
}

func (g *generator) expression() string {
	return strings.NewReplacer("A", g.source(), "B", g.source()).Replace(expressions[g.random.IntN(len(expressions))])
}

func (g *generator) release(label string) {
	quoted := strconv.Quote(label)
	switch g.random.IntN(7) {
	case 0:
		g.add("%s", resource(label, "count = "+strconv.Itoa(g.random.IntN(3)), `"`+label+`-${count.index}"`, g.expression()))
	case 1:
		each := fmt.Sprintf("for_each = toset([%s, %s])", g.source(), g.source())
		g.add("%s", resource(label, each, `"`+label+`-${each.key}"`, g.expression()))
	case 2:
		g.add("%s", resource(label, `for_each = yamldecode(file("../data/apps.yaml"))`, `"`+label+`-${each.key}"`, "each.value.team"))
	case 3:
		team := []string{"null", g.expression()}[g.random.IntN(2)]
		g.add("module %q {\n  source = \"../modules/app\"\n  app = { name = %s, team = %s }\n}\n", label, quoted, team)
		g.add("%s", resource(label, "", `"`+label+`-beside"`, "module."+label+".namespace"))
	case 4:
		g.add("%s", resource(label, "", quoted, g.expression()))
		g.files[Root+"/override.tf"] += fmt.Sprintf("resource \"helm_release\" %q {\n  namespace = %s\n}\n", label, g.source())
	case 5:
		g.files[Root+"/"+label+".tf.json"] = fmt.Sprintf(
			`{"resource": {"helm_release": {%q: {"name": %s, "namespace": %q, "chart": "../chart"}}}}`, label, quoted, "${"+g.expression()+"}")
	default:
		g.add("%s", resource(label, "", quoted, g.expression()))
	}
}
