version: "2"
run:
  build-tags: [conformance, example]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    depguard:
      rules:
        model:
          files: ["**/release/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        below-the-app:
          files: ["**/parsers/**", "**/internal/shared/**", "!$test"]
          deny:
            - {pkg: github.com/helmguard/helmguard/rules, desc: parsers know no rules}
            - {pkg: github.com/helmguard/helmguard/internal/app, desc: imports run one way}
            - {pkg: os/exec, desc: nothing from the repository is run}
            - {pkg: net/http, desc: parsers reach no network}
        shared:
          files: ["**/internal/shared/**"]
          deny:
            - {pkg: github.com/helmguard/helmguard/parsers, desc: the shared layer knows no tool}
        parsers:
          files: ["**/parsers/**", "!$test"]
          deny:
            - {pkg: github.com/helmguard/helmguard/parsers/flux$, desc: lift what parsers share into internal/shared}
            - {pkg: github.com/helmguard/helmguard/parsers/terraform$, desc: lift what parsers share into internal/shared}
            - {pkg: github.com/helmguard/helmguard/parsers/pulumi$, desc: lift what parsers share into internal/shared}
            - {pkg: github.com/helmguard/helmguard/parsers/argocd$, desc: lift what parsers share into internal/shared}
            - {pkg: github.com/helmguard/helmguard/parsers/helmfile$, desc: lift what parsers share into internal/shared}
        testkit:
          files: ["!$test", "!**/internal/testkit/**", "!**/examples/**"]
          deny:
            - {pkg: github.com/helmguard/helmguard/internal/testkit, desc: only tests use it}
        rules:
          files: ["**/rules/*.go", "!$test"]
          deny:
            - {pkg: github.com/helmguard/helmguard/parsers, desc: rules know no file syntax}
            - {pkg: github.com/helmguard/helmguard/internal, desc: rules see only the model}
            - {pkg: os, desc: rules do no I/O}
            - {pkg: net, desc: rules do no I/O}
        reports:
          files: ["**/internal/app/report/**", "!$test"]
          deny:
            - {pkg: github.com/helmguard/helmguard/parsers, desc: reports decide nothing}
            - {pkg: github.com/helmguard/helmguard/internal/app/check, desc: reports decide nothing}
            - {pkg: github.com/helmguard/helmguard/internal/app/policy, desc: reports decide nothing}
  exclusions:
    presets: [std-error-handling]
    rules:
      # Repositories still use kustomize's deprecated fields, so the builder must read them.
      - {path: internal/shared/kustomize/, text: "SA1019: .*([kK]|fields)\\.(Patches|Vars|CommonLabels)"}
formatters:
  enable: [gofmt, goimports]
