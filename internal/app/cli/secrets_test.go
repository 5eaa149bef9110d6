package cli_test

import (
	"encoding/base64"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// planted is a valid release name, and looks like no password: only its place gives it away.
const planted = "quokkazebrafinch"

// hidingPlace is a repository in which one file holds a secret. In every text,
// <secret> and <base64> stand for it, and <ns> for a namespace that head changes.
type hidingPlace struct {
	file, text string
	others     map[string]string
}

func fluxHidingPlaces() map[string]hidingPlace {
	web := helmRelease("<ns>", "web")
	secret := func(namespace, data string) string {
		return "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: " + namespace + "\n" + data
	}
	const plain, encoded = "stringData:\n  word: <secret>\n", "data:\n  word: <base64>\n"
	const resources = "resources:\n  - web.yaml\n"
	app := func(file, text string, more ...string) hidingPlace {
		others := map[string]string{"clusters/prod/apps.yaml": syncsApps, "apps/kustomization.yaml": resources, "apps/web.yaml": web}
		for pair := range slices.Chunk(more, 2) {
			others[pair[0]] = pair[1]
		}
		return hidingPlace{file, text, others}
	}
	substituted := func(data string) hidingPlace {
		return app("clusters/prod/db.yaml", secret("flux-system", data), "apps/web.yaml", web+"  releaseName: ${word}\n",
			"clusters/prod/apps.yaml", syncsApps+"  postBuild:\n    substituteFrom:\n      - {kind: Secret, name: db}\n")
	}
	copied := func(field, options string) string {
		return "replacements:\n  - source: {kind: Secret, name: db, fieldPath: " + field + options + "}\n" +
			"    targets:\n      - select: {kind: HelmRelease}\n        fieldPaths: [spec.releaseName]\n        options: {create: true}\n"
	}
	const withSecret, literal = resources + "  - db.yaml\n", resources + "secretGenerator:\n  - name: db\n    literals:\n      - word=<secret>\n"
	envFile := func(text string) hidingPlace {
		return app("apps/db.env", text, "apps/kustomization.yaml", resources+"secretGenerator:\n  - name: db\n    envs: [db.env]\n")
	}
	const repository = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: %s\nmetadata:\n  name: charts\n  namespace: <ns>\nspec:\n  url: https://bot:<secret>@example.com/<ns>\n"
	return map[string]hidingPlace{
		"data":                   app("apps/web.yaml", secret("lab", encoded)+"---\n"+web),
		"stringData":             app("apps/web.yaml", secret("lab", plain)+"---\n"+web),
		"substituted data":       substituted(encoded),
		"substituted stringData": substituted(plain),
		"copied data":            app("apps/db.yaml", secret("lab", encoded), "apps/kustomization.yaml", withSecret+copied("data.word", "")),
		"copied stringData":      app("apps/db.yaml", secret("lab", plain), "apps/kustomization.yaml", withSecret+copied("stringData.word", "")),
		"copied out of bounds": app("apps/db.yaml", secret("lab", plain),
			"apps/kustomization.yaml", withSecret+copied("stringData.word", ", options: {delimiter: <ns>, index: 1}")),
		"literal":               app("apps/kustomization.yaml", literal+"namespace: <ns>\n"),
		"copied literal":        app("apps/kustomization.yaml", literal+copied("data.word", "")),
		"env file":              envFile("user=app\nword=<secret>\n"),
		"Windows-1252 env file": envFile("user=app\nword=<secret>\xe9\n"),
		"values":                app("apps/web.yaml", web+"  values:\n    pass: <secret>\n  targetNamespace: <ns>\n"),
		"values in flow style": app("apps/web.yaml", "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: <ns>}, "+
			"spec: {chart: {spec: {chart: app, sourceRef: {kind: HelmRepository, name: charts}}}, values: {pass: <secret>}}}\n"),
		"chart URL": app("apps/web.yaml", fmt.Sprintf(repository, "HelmRepository")+"---\n"+web),
		"git URL": app("clusters/prod/other.yaml", fmt.Sprintf(repository, "GitRepository")+"---\n"+
			strings.NewReplacer("name: apps, namespace: flux-system", "name: other, namespace: <ns>", "name: flux-system", "name: charts").Replace(syncsApps)),
		"apostrophe in a URL": app("apps/kustomization.yaml", resources+"  - https://bot:it's<secret>@example.com/o/r//base?ref=<ns>\n"),
		"quote in a URL":      app("apps/kustomization.yaml", resources+"  - https://bot:\"<secret>@example.com/o/r//base?ref=<ns>\n"),
		"space in a URL":      app("apps/kustomization.yaml", resources+"  - https://bot:a <secret>@example.com/o/r//base?ref=<ns>\n"),
		"remote base":         app("apps/kustomization.yaml", resources+"  - https://bot:<secret>@example.com/o/r//base?ref=<ns>\n"),
	}
}

func terraformHidingPlaces() map[string]hidingPlace {
	provider := func(setting string) string {
		return "provider \"helm\" {\n  kubernetes = {\n    " + setting + "\n  }\n}\n"
	}
	resource := func(name, more string) string {
		return "resource \"helm_release\" \"web\" {\n  name = " + name + "\n  chart = \"web\"\n" + more + "}\n"
	}
	prod := provider(`config_context = "prod"`)
	const moves = "  namespace = \"<ns>\"\n"
	places := map[string]hidingPlace{
		"set_sensitive":       {file: "main.tf", text: prod + resource(`"web"`, "  set_sensitive = [{ name = \"word\", value = \"<secret>\" }]\n"+moves)},
		"set_sensitive block": {file: "main.tf", text: prod + resource(`"web"`, "  set_sensitive {\n    name = \"word\"\n    value = \"<secret>\"\n  }\n"+moves)},
		"host":                {file: "main.tf", text: provider(`host = "https://admin:<secret>@example.com"`) + resource(`"web"`, moves)},
		"changed host":        {file: "main.tf", text: provider(`host = "https://admin:<secret>@<ns>.example.com"`) + resource(`"web"`, "")},
		"module URL": {file: "main.tf", text: prod + resource(`"web"`, moves) +
			"module \"more\" {\n  source = \"git::https://bot:<secret>@example.com/helm.git?ref=<ns>\"\n}\n"},
	}
	for use, name := range map[string]string{"unused": `"web"`, "as the name": "var.word", "in the name": `"web-${var.word}"`} {
		release := prod + resource(name, "  namespace = var.namespace\n")
		root := map[string]string{"main.tf": release + "variable \"namespace\" {}\nvariable \"word\" {\n  type = string\n  sensitive = true\n}\n"}
		places["tfvars "+use] = hidingPlace{"terraform.tfvars", "word = \"<secret>\"\nnamespace = \"<ns>\"\n", root}
		places["tfvars.json "+use] = hidingPlace{"terraform.tfvars.json", `{"word": "<secret>", "namespace": "<ns>"}` + "\n", root}
		places["default "+use] = hidingPlace{file: "main.tf", text: release +
			"variable \"word\" {\n  type = string\n  sensitive = true\n  default = \"<secret>\"\n}\nvariable \"namespace\" { default = \"<ns>\" }\n"}
	}
	return places
}

func pulumiHidingPlaces() map[string]hidingPlace {
	program := func(head, name, namespace string) string {
		return "name: app\nruntime: yaml\n" + head + "resources:\n  web:\n    type: kubernetes:helm.sh/v3:Release\n    properties:\n" +
			"      chart: oci://example.com/web\n      name: " + name + "\n      namespace: " + namespace + "\n"
	}
	places := map[string]hidingPlace{
		"values": {file: "Pulumi.yaml", text: program("", "web", "<ns>") + "      values:\n        word:\n          fn::secret: <secret>\n"},
	}
	for use, name := range map[string]string{"unused": "web", "as the name": "${word}"} {
		configured := map[string]string{"Pulumi.yaml": program("config:\n  ns: {type: string}\n  word: {type: string, secret: true}\n", name, "${ns}")}
		places["fn::secret "+use] = hidingPlace{file: "Pulumi.yaml", text: program("variables:\n  word:\n    fn::secret: <secret>\n  ns: <ns>\n", name, "${ns}")}
		places["default "+use] = hidingPlace{file: "Pulumi.yaml", text: program("config:\n  word:\n    secret: true\n    default: <secret>\n  ns: {default: <ns>}\n", name, "${ns}")}
		places["secure config "+use] = hidingPlace{"Pulumi.prod.yaml", "config:\n  app:word:\n    secure: <base64>\n  app:ns: <ns>\n", configured}
		places["clear config "+use] = hidingPlace{"Pulumi.prod.yaml", "config:\n  app:word: <secret>\n  app:ns: <ns>\n", configured}
	}
	return places
}

// secretLine is a file, cut around the secret and around its line.
type secretLine struct{ above, left, secret, right, below string }

// secretValue takes a URL as a whole, so that damage leaves it a URL.
var secretValue = regexp.MustCompile(`[\w:]+//[\w:']+<secret>@[^\s"]+|<secret>|<base64>`)

func cutAtSecret(text string) secretLine {
	secret := secretValue.FindString(text)
	before, after, _ := strings.Cut(text, secret)
	start, end := strings.LastIndex(before, "\n")+1, strings.Index(after, "\n")+1
	return secretLine{before[:start], before[start:], secret, after[:end], after[end:]}
}

func (s secretLine) line() string { return s.left + s.secret + s.right }

func (s secretLine) with(line string) string { return s.above + line + s.below }

func oneOf(random *rand.Rand, texts ...string) string { return texts[random.IntN(len(texts))] }

// damages break a file at its secret, since that is the line which an error quotes.
var damages = map[string]func(secretLine, *rand.Rand) string{
	"intact": func(s secretLine, _ *rand.Rand) string { return s.with(s.line()) },
	"truncated": func(s secretLine, random *rand.Rand) string {
		return s.above + s.left + s.secret + s.right[:random.IntN(len(s.right))]
	},
	"bad indentation": func(s secretLine, random *rand.Rand) string {
		return s.with(oneOf(random, "", "\t", " ", "           ") + strings.TrimLeft(s.line(), " "))
	},
	"stray quote": func(s secretLine, random *rand.Rand) string {
		return s.with(s.left + oneOf(random, `"`+s.secret, `'`+s.secret, `""`+s.secret) + s.right)
	},
	"wrong type": func(s secretLine, random *rand.Rand) string {
		if left, quoted := strings.CutSuffix(s.left, `"`); quoted {
			forms := []string{`["%s"]`, `{a: "%s"}`}
			if !strings.HasPrefix(left, " ") {
				// Inside a block a bare word is a reference, and those are shown.
				forms = append(forms, "%s")
			}
			return s.with(left + fmt.Sprintf(oneOf(random, forms...), s.secret) + s.right[1:])
		}
		return s.with(s.left + fmt.Sprintf(oneOf(random, "[%s]", "{a: %s}", "!!int %s", "*%s"), s.secret) + s.right)
	},
	"duplicate key": func(s secretLine, _ *rand.Rand) string { return s.with(s.line() + s.line()) },
	"invalid bytes": func(s secretLine, random *rand.Rand) string {
		return s.with(s.left + s.secret + oneOf(random, "\xff", "\x00", "\xc3", "\x1b") + s.right)
	},
}

// files returns one commit, with text in place of the secret's file.
func (p hidingPlace) files(text, namespace string) map[string][]byte {
	fill := strings.NewReplacer("<ns>", namespace, "<secret>", planted, "<base64>", base64.StdEncoding.EncodeToString([]byte(planted)))
	files := map[string][]byte{}
	for name, other := range p.others {
		files[name] = []byte(fill.Replace(other))
	}
	files[p.file] = []byte(fill.Replace(text))
	return files
}

// disguises returns the secret as text, as Go prints bytes, and in base64 at each offset.
func disguises() []string {
	all := []string{planted, strings.Trim(fmt.Sprintf("%d", []byte(planted)), "[]")}
	for offset := range 3 {
		all = append(all, base64.StdEncoding.EncodeToString([]byte(planted[offset:offset+12])))
	}
	return all
}

// everyOutput returns all that helmguard can print about the last commit, by name.
func (f *folder) everyOutput() (outputs map[string]string, checked result) {
	args := []string{"--base", "HEAD~1"}
	var files []string
	for _, format := range report.Formats() {
		files = append(files, fmt.Sprintf("--output=%s=.git/%[1]s", format))
	}
	checked = f.command("check", args, files...)
	outputs = map[string]string{"check": checked.stdout + checked.stderr}
	for _, format := range report.Formats() {
		outputs[string(format)] = f.read(".git/" + string(format))
	}
	for _, command := range []string{"list", "list --format=json", "accept --dry-run --base=HEAD~1", "fix --dry-run --base=HEAD~1"} {
		got := f.run(nil, strings.Fields(command)...)
		outputs[command] = got.stdout + got.stderr
	}
	return outputs, checked
}

func TestBrokenFileGivesNoContext(t *testing.T) {
	t.Parallel()
	place := terraformHidingPlaces()["tfvars unused"]
	for _, broken := range []string{`word = "<secret>`, `word = ""<secret>"`} {
		f := &folder{t, unpack(t, &casefile.Case{Base: place.files(place.text, "shop"), Head: place.files(broken+"\n", "shop")})}
		outputs, checked := f.everyOutput()
		checked.says(t, 1, "render-failed")
		expectNoSecret(t, outputs, broken)
	}
}

func TestPlantedSecretIsNeverPrinted(t *testing.T) {
	t.Parallel()
	for tool, places := range map[string]map[string]hidingPlace{"flux": fluxHidingPlaces(), "terraform": terraformHidingPlaces(), "pulumi": pulumiHidingPlaces()} {
		for where, place := range places {
			for how, damage := range damages {
				t.Run(tool+"/"+where+"/"+how, func(t *testing.T) {
					t.Parallel()
					// The name is the seed, so that a failure repeats when it runs alone.
					seed := fnv.New64a()
					_, _ = seed.Write([]byte(t.Name()))
					broken := damage(cutAtSecret(place.text), rand.New(rand.NewPCG(seed.Sum64(), 1)))
					f := &folder{t, unpack(t, &casefile.Case{Base: place.files(place.text, "shop"), Head: place.files(broken, "store")})}
					outputs, checked := f.everyOutput()
					if how == "intact" && (checked.code == 2 || strings.Contains(checked.stdout, "No findings")) {
						t.Errorf("the move is not reported, so nothing is tested:\n%s", outputs["check"])
					}
					expectNoSecret(t, outputs, broken)
				})
			}
		}
	}
}

func expectNoSecret(t *testing.T, outputs map[string]string, input string) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		for line := range strings.Lines(outputs[name]) {
			if slices.ContainsFunc(disguises(), func(secret string) bool { return strings.Contains(line, secret) }) {
				t.Errorf("%s prints %q", name, line)
				break
			}
		}
	}
	if t.Failed() {
		t.Logf("head has %q", input)
	}
}
