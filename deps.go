//go:build deps

package helmguard

import (
 _ "helm.sh/helm/v3/pkg/engine"
 _ "helm.sh/helm/v3/pkg/registry"
 _ "helm.sh/helm/v3/pkg/repo"
 _ "helm.sh/helm/v3/pkg/strvals"
 _ "helm.sh/helm/v3/pkg/chart/loader"
 _ "sigs.k8s.io/kustomize/api/krusty"
 _ "github.com/hashicorp/hcl/v2/hclsyntax"
 _ "github.com/hashicorp/hcl/v2/hclwrite"
 _ "github.com/zclconf/go-cty-yaml"
 _ "github.com/zclconf/go-cty/cty/function/stdlib"
 _ "github.com/fluxcd/pkg/envsubst"
 _ "github.com/spf13/cobra"
 _ "golang.org/x/tools/txtar"
 _ "golang.org/x/term"
 _ "go.yaml.in/yaml/v3"
 _ "github.com/santhosh-tekuri/jsonschema/v6"
 _ "github.com/aymanbagabas/go-udiff"
 _ "github.com/bmatcuk/doublestar/v4"
 _ "github.com/go-git/go-git/v5/plumbing/format/gitignore"
 _ "github.com/go-task/slim-sprig/v3"
)
