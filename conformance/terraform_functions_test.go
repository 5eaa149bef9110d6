//go:build conformance

package conformance

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/parsers/terraform"
)

// impureFunctions give another result in each run.
var impureFunctions = []string{"bcrypt", "plantimestamp", "timestamp", "uuid"}

// terraformFunctions returns the names of the functions that the installed Terraform has.
func terraformFunctions(t *testing.T) []string {
	t.Helper()
	var metadata struct {
		Signatures map[string]json.RawMessage `json:"function_signatures"`
	}
	w := newWorkspace(t, "terraform", t.TempDir())
	must(t, json.Unmarshal([]byte(w.mustRun(t, "metadata", "functions", "-json")), &metadata))
	if len(metadata.Signatures) == 0 {
		t.Fatal("terraform lists no function")
	}
	return slices.Sorted(maps.Keys(metadata.Signatures))
}

// supported leaves out the expressions that call convert, if the installed Terraform is too old for it.
func supported(t *testing.T, expressions []string) []string {
	t.Helper()
	if slices.Contains(terraformFunctions(t), "convert") {
		return expressions
	}
	return slices.DeleteFunc(slices.Clone(expressions), func(expression string) bool { return strings.Contains(expression, "convert(") })
}

// TestTerraformFunctionList fails when Terraform has a pure function that is not compared.
func TestTerraformFunctionList(t *testing.T) {
	for _, name := range terraformFunctions(t) {
		name = strings.TrimPrefix(name, "core::")
		call := regexp.MustCompile(`\b` + name + `\(`)
		if !slices.Contains(impureFunctions, name) && (!call.MatchString(functionSamples) || !call.MatchString(fmt.Sprint(generic, composites))) {
			t.Errorf("the samples or the random expressions never call %s", name)
		}
	}
}

// TestTerraformFunctionValues compares each sample's value with that of `terraform console`.
func TestTerraformFunctionValues(t *testing.T) {
	samples := supported(t, strings.Split(strings.TrimSpace(functionSamples), "\n"))
	keys := rsaSample(t)
	var list, releases strings.Builder
	for i, sample := range samples {
		fmt.Fprintf(&list, "    jsonencode(%s),\n", keys.Replace(sample))
		fmt.Fprintf(&releases, "resource \"helm_release\" \"s%d\" {\n  name = local.samples[%[1]d]\n}\n", i)
	}
	w := newWorkspace(t, "terraform", t.TempDir())
	writeFiles(t, w.dir, sampleFiles)
	writeFiles(t, w.dir, map[string]string{"main.tf": "locals {\n  template = \"$${name}!\"\n  samples = [\n" + list.String() + "  ]\n}\n"})
	theirs := w.console(t, "local.samples")

	// Terraform would need the provider for these, so they come after it has run.
	writeFiles(t, w.dir, map[string]string{"releases.tf": releases.String()})
	inventory := new(terraform.Parser).List(os.DirFS(w.dir), nil, terraform.Options{})
	ours := map[string]string{}
	for _, r := range inventory.Releases {
		ours[r.Owner] = r.Name.String()
	}
	if len(ours) != len(samples) || len(theirs) != len(samples) {
		t.Fatalf("of %d samples, helmguard has %d and terraform %d: %v", len(samples), len(ours), len(theirs), inventory.Gaps)
	}
	for i, sample := range samples {
		if got := ours[fmt.Sprintf("helm_release.s%d", i)]; got != theirs[i] {
			t.Errorf("%s\nhelmguard: %s\nterraform: %s", sample, got, theirs[i])
		}
	}
}

// console returns the value of a list of strings.
func (w workspace) console(t *testing.T, expression string) []string {
	t.Helper()
	// Base64 spares reading the console's escapes.
	w.stdin = "base64encode(jsonencode(" + expression + "))\n"
	out := w.mustRun(t, "console")
	text, err := base64.StdEncoding.DecodeString(strings.Trim(out, "\"\n"))
	if err != nil {
		t.Fatalf("console prints %s", out)
	}
	var values []string
	must(t, json.Unmarshal(text, &values))
	return values
}

// rsaSample fills in the arguments of rsadecrypt, so that no key is committed.
func rsaSample(t *testing.T) *strings.Replacer {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	ciphertext, err := rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, []byte("héllo")) //nolint:staticcheck // rsadecrypt takes no other padding.
	must(t, err)
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return strings.NewReplacer("KEY", strconv.Quote(string(private)), "CIPHERTEXT", strconv.Quote(base64.StdEncoding.EncodeToString(ciphertext)))
}
