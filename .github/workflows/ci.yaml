name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      # The tests lint the workflows, those in the manual too, where actionlint is installed.
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: go test -race ./...
      - run: GOOS=darwin go vet ./... && GOOS=windows go vet ./...

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - uses: golangci/golangci-lint-action@v9
      - run: shellcheck action/*.sh install.sh scripts/*

  action:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Make a repository in which a release moves
        shell: bash
        run: |
          git init --quiet .sample && cd .sample
          for namespace in tools media; do
            printf 'resource "helm_release" "web" {\n  name      = "web"\n  chart     = "web"\n  namespace = "%s"\n}\n' "$namespace" >main.tf
            git add main.tf
            git -c user.name=ci -c user.email=ci@example.com commit --quiet --message "$namespace"
          done
      - id: helmguard
        uses: ./
        with:
          directory: .sample
          base: HEAD~1
          fail-on: never
      - name: Expect one error and a SARIF report
        shell: bash
        run: test "$ERRORS" = 1 && test -s "$SARIF"
        env:
          ERRORS: ${{ steps.helmguard.outputs.errors }}
          SARIF: ${{ steps.helmguard.outputs.sarif }}

  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: docker build --tag helmguard .
      - run: docker run --rm --volume "$PWD:/repo:ro" helmguard check --base HEAD
