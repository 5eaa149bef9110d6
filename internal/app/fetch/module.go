package fetch

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/release"
)

// fromModuleRegistry follows Terraform's module registry protocol.
func (d *download) fromModuleRegistry(address remote.Address, source release.Source) (downloaded, error) {
	token := ""
	if d.withCredentials {
		token = d.terraformToken(address.Host)
	}
	listed := d.modules.Get(listingKey{address: source.Address, withCredentials: d.withCredentials}, func() (r result[*moduleListing]) {
		r.value, r.err = d.listModule(address, token)
		return r
	})
	if listed.err != nil {
		return downloaded{}, listed.err
	}
	version, err := newest(listed.value.versions, source)
	if err != nil {
		return downloaded{}, err
	}
	got, err := d.getURL(listed.value.url.JoinPath(version, "download"), token, maxDownload)
	if err != nil {
		return downloaded{}, err
	}
	var body struct{ Location string }
	_ = json.Unmarshal(got.body, &body) // Most registries answer with the header alone.
	found, err := d.fromLocation(got.from, cmp.Or(body.Location, got.header.Get("X-Terraform-Get")))
	found.version, found.moves = version, exactVersion(source.Range) == ""
	return found, err
}

// moduleListing is the versions of a module, and where its registry serves it.
type moduleListing struct {
	url      *url.URL
	versions []string
}

var errNoRegistry = errors.New("its host is no module registry")

func (d *download) listModule(address remote.Address, token string) (*moduleListing, error) {
	got, err := d.getURL(&url.URL{Scheme: "https", Host: address.Host, Path: "/.well-known/terraform.json"}, token, maxDownload)
	if err != nil && !errors.Is(err, statusError(http.StatusNotFound)) {
		return nil, err
	}
	var services struct {
		Modules string `json:"modules.v1"`
	}
	if err != nil || json.Unmarshal(got.body, &services) != nil || services.Modules == "" {
		return nil, errNoRegistry
	}
	service, err := got.from.Parse(services.Modules)
	if err != nil {
		return nil, errNoRegistry
	}
	listed := &moduleListing{url: service.JoinPath(address.Path)}
	if got, err = d.getURL(listed.url.JoinPath("versions"), token, maxDownload); err != nil {
		return nil, err
	}
	var answer struct {
		Modules []struct{ Versions []struct{ Version string } }
	}
	if json.Unmarshal(got.body, &answer) != nil || len(answer.Modules) == 0 {
		return nil, errUnreachable
	}
	for _, entry := range answer.Modules[0].Versions {
		listed.versions = append(listed.versions, entry.Version)
	}
	return listed, nil
}

// terraformToken looks where Terraform and OpenTofu do: in TF_TOKEN_ variables, the CLI's configuration, and what `login` stores.
func (f *Fetcher) terraformToken(host string) string {
	for _, variable := range slices.Backward(f.Env) {
		name, token, _ := strings.Cut(variable, "=")
		if name, ok := strings.CutPrefix(name, "TF_TOKEN_"); ok && strings.EqualFold(strings.NewReplacer("__", "-", "_", ".").Replace(name), host) {
			return token
		}
	}
	home, appData := f.getenv("HOME"), f.getenv("APPDATA")
	var files []string
	switch named := cmp.Or(f.getenv("TF_CLI_CONFIG_FILE"), f.getenv("TERRAFORM_CONFIG")); {
	case named != "":
		files = []string{named}
	case appData != "":
		files = []string{filepath.Join(appData, "terraform.rc"), filepath.Join(appData, "tofu.rc"), filepath.Join(appData, "terraform.d", "credentials.tfrc.json")}
	case home != "":
		files = []string{filepath.Join(home, ".terraformrc"), filepath.Join(home, ".tofurc"), filepath.Join(home, ".terraform.d", "credentials.tfrc.json")}
	}
	token := ""
	for _, name := range files {
		token = cmp.Or(tokenIn(name, host), token)
	}
	return token
}

// tokenIn reads a `credentials` block. A file that is missing or broken has none.
func tokenIn(name, host string) string {
	data, _ := os.ReadFile(name)
	parse := hclparse.NewParser().ParseHCL
	if filepath.Ext(name) == ".json" {
		parse = hclparse.NewParser().ParseJSON
	}
	file, diags := parse(data, name)
	if diags.HasErrors() {
		return ""
	}
	content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "credentials", LabelNames: []string{"host"}}}})
	for _, block := range content.Blocks {
		if attributes, _ := block.Body.JustAttributes(); attributes["token"] != nil && strings.EqualFold(block.Labels[0], host) {
			if token, diags := attributes["token"].Expr.Value(nil); !diags.HasErrors() && token.Type() == cty.String {
				return token.AsString()
			}
		}
	}
	return ""
}
