#!/usr/bin/env bash
# Runs `helmguard check` with the action's inputs, which arrive as INPUT_* variables.
set -euo pipefail

scratch=$(mktemp -d "$RUNNER_TEMP/helmguard.XXXXXX")
args=(check "--output=sarif=$scratch/helmguard.sarif")

# add PREFIX VALUE adds one argument for each line of VALUE that is not blank.
add() {
  local line
  while read -r line; do
    line=${line%$'\r'}
    if [[ -n $line ]]; then args+=("$1$line"); fi
  done <<<"$2"
}

# switch FLAG VALUE leaves any value but "false" for helmguard to judge.
switch() {
  if [[ $2 != false ]]; then add "$1" "$2"; fi
}

add --base= "$INPUT_BASE"
add --head= "$INPUT_HEAD"
add --directory= "$INPUT_DIRECTORY"
add --config= "$INPUT_CONFIG"
add --fail-on= "$INPUT_FAIL_ON"
add --replace= "$INPUT_REPLACE"
add --terraform-plan= "$INPUT_TERRAFORM_PLAN"
add --pulumi-preview= "$INPUT_PULUMI_PREVIEW"
add --source= "$INPUT_SOURCE"
add --format= "${INPUT_FORMAT:-github}"
add --output= "$INPUT_OUTPUT"
add --comment-key= "$INPUT_COMMENT_KEY"
switch --staged= "$INPUT_STAGED"
switch --pull-charts= "$INPUT_PULL_CHARTS"
switch --fetch= "$INPUT_FETCH"
switch --full= "$INPUT_FULL"
switch --verbose= "$INPUT_VERBOSE"
switch --comment= "$INPUT_COMMENT"
args+=(--)
add "" "$INPUT_PATHS"

code=0
cache=$RUNNER_TEMP/helmguard-cache
XDG_CACHE_HOME=$cache "$BINARY" "${args[@]}" 2>"$scratch/stderr" || code=$?

# The cache is saved again only when it holds something else.
if [[ -d $cache ]]; then
  echo "cache=$(cd "$cache" && find . -type f | LC_ALL=C sort | git hash-object --stdin-paths --no-filters | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
fi

# A library may quote the repository on standard error, where the runner reads commands too.
if [[ -s $scratch/stderr ]]; then
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$token"
  cat "$scratch/stderr"
  printf '\n::%s::\n' "$token"
fi

echo "exit-code=$code" >>"$GITHUB_OUTPUT"
exit "$code"
