name: helmguard
description: Stop changes that orphan, drop or reinstall a Helm release in Flux, Argo CD, Helmfile, Terraform, Terragrunt or Pulumi.
branding:
  icon: shield
  color: blue

inputs:
  base:
    description: The revision to compare with. By default the event decides.
  head:
    description: The revision to check. By default the event decides.
  staged:
    description: Check the index against HEAD, for changes that an earlier step has staged.
    default: "false"
  directory:
    description: The folder of the checkout.
    default: .
  paths:
    description: Paths, one a line, that narrow the report to the releases that they feed.
  config:
    description: The configuration file. By default .helmguard.yaml, else .github/helmguard.yaml.
  fail-on:
    description: "The lowest severity that fails the step: error, warning, note or never."
    default: error
  replace:
    description: Patterns, one a line, of releases whose replacement is intended.
  terraform-plan:
    description: Files from `terraform show -json`, one a line, as FILE or DIR=FILE.
  pulumi-preview:
    description: Files from `pulumi preview --json`, one a line, as FILE or DIR=FILE.
  pull-charts:
    description: Download the charts of upgrades and findings, to tell what is at stake.
    default: "false"
  fetch:
    description: Download the modules, repositories, artifacts and charts that the check needs, from the hosts that base names.
    default: "false"
  source:
    description: Local clones of other repositories or of registry modules, one a line, as URL=DIR.
  full:
    description: Take no shortcuts. The findings are the same.
    default: "false"
  verbose:
    description: Also say in the log how each release was paired and reached.
    default: "false"
  format:
    description: The format of the log. Annotations, the job summary and the outputs need `github`.
    default: github
  output:
    description: Further reports to write, one a line, as FORMAT=FILE.
  comment:
    description: "Keep one comment on the pull request, and suggest fixes. Needs `pull-requests: write`."
    default: "false"
  comment-key:
    description: The name of this job's comment, where several jobs comment on one pull request.
  token:
    description: The token for fetching the base and the repositories that it names, and for the comment. It is sent only to GitHub.
    default: ${{ github.token }}

outputs:
  errors:
    description: The number of errors.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}
  notes:
    description: The number of notes.
    value: ${{ steps.check.outputs.notes }}
  sarif:
    description: The path of the SARIF report. It is empty if helmguard could not check.
    value: ${{ steps.check.outputs.sarif }}
  exit-code:
    description: 0 for a pass, 1 for findings, 2 if helmguard could not check.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: binary
      name: Download the released binary
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/locate.sh"
      env:
        ACTION_REF: ${{ github.action_ref }}

    - id: restore
      if: steps.binary.outputs.present != 'true'
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.path }}

    - if: steps.binary.outputs.present != 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/setup-go@v7
      with:
        # go.mod names the first patch of its Go, which lacks every later fix.
        go-version: 1.26.x
        check-latest: true
        cache: false

    - id: build
      name: Build
      if: steps.binary.outputs.present != 'true' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/scripts/build" "$VERSION" "$BINARY"
      env:
        BINARY: ${{ steps.binary.outputs.path }}
        VERSION: ${{ steps.binary.outputs.version }}

    # Plain actions/cache saves only when the job succeeds, so never after a finding.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.path }}

    - id: sources
      if: inputs.fetch != 'false' || inputs.pull-charts != 'false'
      uses: actions/cache/restore@v6
      with:
        # Each saved key ends in a hash of what it holds, so the newest is found by this prefix.
        key: helmguard-sources-${{ runner.os }}-
        restore-keys: helmguard-sources-${{ runner.os }}-
        path: ${{ runner.temp }}/helmguard-cache

    - id: check
      name: Check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
      env:
        BINARY: ${{ steps.binary.outputs.path }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_STAGED: ${{ inputs.staged }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_REPLACE: ${{ inputs.replace }}
        INPUT_TERRAFORM_PLAN: ${{ inputs.terraform-plan }}
        INPUT_PULUMI_PREVIEW: ${{ inputs.pulumi-preview }}
        INPUT_PULL_CHARTS: ${{ inputs.pull-charts }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_FULL: ${{ inputs.full }}
        INPUT_VERBOSE: ${{ inputs.verbose }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}

    - if: >-
        !cancelled() && steps.check.outputs.cache != '' &&
        steps.sources.outputs.cache-matched-key != format('helmguard-sources-{0}-{1}', runner.os, steps.check.outputs.cache)
      uses: actions/cache/save@v6
      with:
        key: helmguard-sources-${{ runner.os }}-${{ steps.check.outputs.cache }}
        path: ${{ runner.temp }}/helmguard-cache
