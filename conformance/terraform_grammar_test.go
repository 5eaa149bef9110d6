//go:build conformance

package conformance

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/convert"
)

// The grammar has five kinds: String, Number, Bool, List and Map. In a form, #S stands for an expression
// of that kind, #A for one of any kind, and #X for one of the kind that is being made. In lower case, the
// expression may use the v of a for. Forms are parted by semicolons and line ends.
const kinds = "SNBLM"

var literals = map[byte][]string{
	'S': forms(`"a"; "a"; "b"; "c"; ""; "1"; "2"; "10"; "1.50"; "true"; "false"; "a,b"; " é A\n"; "b-2"; tostring(null)`),
	'N': forms(`0; 1; 1; 2; 2; 3; 9; 10; -1; 1.5; 1e21; tonumber(null)`),
	'B': forms(`true; false; true; false; true; false; tobool(null)`),
	'L': forms(`[]; []; ["a"]; ["b", "a"]; ["a", "b", "a"]; [1]; [10, 9]; ["1", 2]; [true, "a"]; [true, false]; [null, "a"]; [[]]; [["a"], [1, 2]]
		[{ a = 1 }]; [{ a = "x", b = 1 }, { a = 2, b = 2 }]; [{ a = 1 }, { b = "y" }]; [{ a = [] }, { a = [1] }]`),
	'M': forms(`{}; {}; { a = 1 }; { a = "x" }; { b = "y", a = 2 }; { a = 2, c = 1 }; { a = true, b = null }; { a = [] }; { a = ["b", "a"], b = [1] }
		{ a = { a = 1 } }; { a = { a = 1 }, b = { a = "x" } }; { a = {}, b = { b = true } }`),
}

// generic forms give any kind.
var generic = forms(`
(#B ? #X : #X); (#B ? #X : #X); (#B ? #X : #X); (#B ? #X : null); (#B ? null : #X); (#B ? #X : #A); (#B ? #X : #M.c)
[#X, #A][0]; [#A, #X][#N]; { a = #X, b = #A }.a; { a = #X, (#S) = #X }[#S]; tolist([#X, #X])[0]; tomap({ a = #X, b = #X }).a; "${#X}"
try(#X, #X); try(#M.a, #X); try(#L[#N], #X); coalesce(#X, #X); coalesce(null, #X, #X); one([#X]); element([#X, #X], #N)
lookup(#M, #S, #X); lookup(tomap({ a = #X }), "b", #X); jsondecode(jsonencode(#X)); yamldecode(yamlencode(#X))
nonsensitive(sensitive(#X)); ephemeralasnull(#X); #L[0]; #M.a; #M["b"]; one(#L); element(#L, #N); lookup(#M, "a")
convert(#X, any); convert(#S, string); convert(#S, number); convert(#L, set(string)); convert(#L, list(any)); convert(#M, map(string))`)

var composites = map[byte][]string{
	'S': forms(`"${#S}-${#N}"; "${#B}${#S}"; "x${#A}"; "%{ if #B }${#S}%{ else }${#N}%{ endif }"; "%{ for k, v in #L ~} ${k}=${#s},%{ endfor }"
		tostring(#A); tostring(#N); join(#S, #L); join("-", #L, #L); format("%s-%s", #S, #A); format("%v %03d", #A, #N); format("%q%t", #S, #B)
		format("%s/%s", #L...); jsonencode(#A); jsonencode(#A); yamlencode(#A); lower(#S); upper(#S); title(#S); chomp(#S); strrev(#S); indent(2, #S)
		trim(#S, #S); trimprefix(#S, #S); trimsuffix(#S, #S); trimspace(#S); substr(#S, #N, #N); replace(#S, #S, #S); replace(#S, "/([a-z])/", "<$1>")
		regex("[a-z0-9]+", #S); basename("d/${#S}"); dirname(#S); pathexpand(#S); basename(abspath("d/x${#N}")); urlencode(#S); uuidv5("dns", #S)
		base64encode(#S); base64decode(base64encode(#S)); base64decode(#S); base64gzip(#S); base64sha256(#S); base64sha512(#S)
		md5(#S); sha1(#S); sha256(#S); sha512(#S); rsadecrypt(#S, #S); textencodebase64(#S, "UTF-16LE"); textdecodebase64(base64encode(#S), "ISO-8859-1")
		cidrhost("10.0.0.0/28", #N); cidrsubnet("10.0.0.0/16", #N, #N); cidrnetmask("10.0.0.0/${#N}")
		timeadd("2024-02-28T23:00:00Z", "${#N}h"); formatdate("YYYY-MM'${#S}'", "2024-02-29T01:02:03Z")
		templatestring(local.template, { name = #A }); templatestring(local.unwrapped, #M); templatefile("list.tftpl", { prefix = #S, items = #L })
		[file(local.file), filebase64(local.file), filemd5(local.file), filesha1(local.file)][#N]
		[filesha256(local.file), filesha512(local.file), filebase64sha256(local.file), filebase64sha512(local.file)][#N]`),
	'N': forms(`(#N + #N); (#N - #N); (#N * #N); (#N / #N); (#N % #N); (-#N); tonumber(#S); length(#L); length(#L); length(#M); length(#A)
		index(#L, #A); index([#A, #S, #N], #A); sum(#L); sum([#N, #N]); abs(#N); ceil(#N); floor(#N); signum(#N); max(#N, #N); min(#L...); pow(#N, 2)
		log(#N, 2); parseint(#S, 16); timecmp("2024-01-0${#N}T00:00:00Z", "2024-01-02T01:00:00+01:00")`),
	'B': forms(`(#S == #S); (#N != #N); (#L == #L); (#L == []); (#M != {}); (#M == #M); (#A == #A); (#A != null); (#S == ""); ([#A] == [#A])
		(#N < #N); (#N >= #N); (#N > #N); (#N <= #N); (#B && #B); (#B || #B); (!#B); tobool(#S); can(#A); can(#A); can(#M.a)
		contains(#L, #A); contains(#L, #S); contains([#L, #M], #A); alltrue([#B, #B]); anytrue([#B, #B]); alltrue(#L); anytrue(#L)
		startswith(#S, #S); endswith(#S, #S); strcontains(#S, #S); issensitive(#A); fileexists("data/${#S}.txt")`),
	'L': forms(`[#A]; [#S, #S]; [#S, #N]; [#A, #A]; [#M, #M]; [#L, #L]; tolist(#L); tolist(#L); toset(#L); toset(#L)
		[for v in #L : #a]; [for k, v in #L : k]; [for k, v in #M : #a if #b]; [for v in #L : v if #b]; #L[*]; #A[*]; #L[*].a; #L.*.a; #L[*][0]
		concat(#L, #L); concat(tolist(#L), tolist(#L)); concat(#L...); flatten(#L); flatten([#L, #A]); distinct(#L); compact(#L); reverse(#L); sort(#L)
		coalescelist(#L, #L); slice(#L, 0, #N); chunklist(#L, #N); keys(#M); values(#M); range(#N); split(",", #S); regexall("[a-z]", #S)
		setunion(#L, #L); setintersection(#L, #L); setsubtract(#L, #L); setproduct(#L, #L); matchkeys(#L, #L, #L); matchkeys(["x", "y"], [#S, #N], #L)
		formatlist("%s-%v", #L, #S); csvdecode("a,b\n${#N},x"); cidrsubnets("10.0.0.0/16", #N, 4); fileset("data", "${#S}*")`),
	'M': forms(`{ a = #A }; { a = #S, b = #N }; { a = #A, b = #A }; { a = #L, b = #L }; { a = #M, c = #M }; { (#S) = #A }; tomap(#M); tomap(#M)
		{ for k, v in #M : k => #a }; { for k, v in #L : #s => v }; { for v in #L : #s => #a... }; { for k, v in #M : k => v if #b }
		merge(#M, #M); merge(#M, #M); merge(tomap(#M), tomap(#M)); merge(#M, null); merge(#L...); zipmap(#L, #L); zipmap([#S, "b"], #L)
		zipmap(keys(#M), values(#M)); transpose({ a = #L, b = #L }); transpose(#M); regex("(?P<a>.)(?P<b>x)?", #S)`),
}

// constraints are the types of variables.
var constraints = map[byte][]string{
	'S': forms(`string; any`), 'N': forms(`number; any`), 'B': forms(`bool; any`),
	'L': forms(`any; list(string); list(number); list(any); set(string); set(number); set(any); list(list(string)); tuple([string, any])
		list(object({ a = any })); list(object({ a = optional(string, "d"), b = optional(number) })); set(map(string)); list(map(any))`),
	'M': forms(`any; map(string); map(number); map(any); map(list(any)); map(set(string)); map(object({ a = optional(any, 1) })); object({ a = string })
		object({ a = any, b = optional(string, 7), c = optional(list(string), []) })
		object({ a = optional(object({ a = optional(number, 5), b = optional(set(string)) }), {}) })`),
}

func forms(text string) []string {
	return regexp.MustCompile(`\s*[;\n]\s*`).Split(strings.TrimSpace(text), -1)
}

// generator makes expressions over a fixed set of variables.
type generator struct {
	*rand.Rand
	// generic holds the generic forms that the installed Terraform can evaluate.
	generic []string
	// declarations holds the variable blocks, and arguments the values of those that only Terraform is given.
	declarations, arguments strings.Builder
	known, unknown          map[byte][]string
	// descriptions holds the type and the value of each variable.
	descriptions map[string]string
}

// newGenerator declares a variable for many of the pairs of a type and a literal that fits it.
func newGenerator(seed uint64, generic []string) *generator {
	g := &generator{
		Rand: rand.New(rand.NewPCG(seed, 0)), generic: generic,
		known: map[byte][]string{}, unknown: map[byte][]string{}, descriptions: map[string]string{},
	}
	for i := range 600 {
		kind, name := kinds[g.IntN(len(kinds))], fmt.Sprintf("v%d", i)
		constraint, literal := g.pick(constraints[kind]), g.pick(literals[kind])
		if g.IntN(12) == 0 || strings.HasSuffix(literal, "(null)") {
			literal = "null"
		}
		if !fits(literal, constraint) {
			continue
		}
		if g.descriptions["var."+name] = constraint + " = " + literal; i%4 == 0 {
			g.descriptions["var."+name] += ", which helmguard is not given"
			fmt.Fprintf(&g.declarations, "variable %q {\n  type = %s\n}\n", name, constraint)
			fmt.Fprintf(&g.arguments, "%s = %s\n", name, literal)
			g.unknown[kind] = append(g.unknown[kind], "var."+name)
		} else {
			fmt.Fprintf(&g.declarations, "variable %q {\n  type = %s\n  default = %s\n}\n", name, constraint, literal)
			g.known[kind] = append(g.known[kind], "var."+name)
		}
	}
	return g
}

// describe lists the variables of an expression.
func (g *generator) describe(expression string) (text string) {
	for _, name := range regexp.MustCompile(`var\.v\d+`).FindAllString(expression, -1) {
		text += name + ": " + g.descriptions[name] + "\n"
	}
	return text
}

func fits(literal, constraint string) bool {
	valueExpr, _ := hclsyntax.ParseExpression([]byte(literal), "", hcl.InitialPos)
	typeExpr, _ := hclsyntax.ParseExpression([]byte(constraint), "", hcl.InitialPos)
	v, _ := valueExpr.Value(nil)
	t, defaults, _ := typeexpr.TypeConstraintWithDefaults(typeExpr)
	if defaults != nil {
		v = defaults.Apply(v)
	}
	_, err := convert.Convert(v, t)
	return err == nil
}

func (g *generator) pick(choices []string) string { return choices[g.IntN(len(choices))] }

// place is where an expression is to go.
type place struct {
	depth int
	// inFor is set where v is bound, and unknowns where a variable may be one that helmguard is not given.
	inFor, unknowns bool
}

var (
	placeholders = regexp.MustCompile(`#[SNBLMAXsnblma]`)
	// assuming matches the forms in which helmguard assumes something of an unknown:
	// that it does not fail, and that it differs from the other members of a set.
	assuming = regexp.MustCompile(`^(try|can|toset|distinct)\(`)
)

// expression returns one of a kind, or now and then of another, so that conversions and failures come up.
func (g *generator) expression(kind byte, at place) string {
	if kind == 'A' || g.IntN(25) == 0 {
		kind = kinds[g.IntN(len(kinds))]
	}
	if at.depth == 0 {
		return g.leaf(kind, at)
	}
	form := g.pick(composites[kind])
	if g.IntN(3) == 0 {
		form = g.pick(g.generic)
	}
	return placeholders.ReplaceAllStringFunc(form, func(placeholder string) string {
		wanted := strings.ToUpper(placeholder)[1]
		inner := place{g.IntN(at.depth), at.inFor || wanted != placeholder[1], at.unknowns && !assuming.MatchString(form)}
		if wanted == 'X' {
			wanted = kind
		}
		return "(" + g.expression(wanted, inner) + ")"
	})
}

func (g *generator) leaf(kind byte, at place) string {
	switch n := g.IntN(100); {
	case at.inFor && g.IntN(2) == 0:
		return "v"
	case at.unknowns && g.IntN(4) == 0:
		return g.pick(g.unknown[kind])
	case n < 2:
		return "null"
	case n < 40:
		return g.pick(g.known[kind])
	default:
		return g.pick(literals[kind])
	}
}
