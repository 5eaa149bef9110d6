#!/usr/bin/env bash
# Downloads the released binary. Where that fails, it names the build from source for the
# cache: setup-go's own cache cannot, since it hashes only files inside the workspace.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

source=$(sh scripts/source-digest)
ref=${ACTION_REF//[^A-Za-z0-9._-]/-}
key="helmguard-$RUNNER_OS-$RUNNER_ARCH-$source-$ref"
# Git Bash takes the slashes of either kind, but its mktemp and mv want these.
folder="${RUNNER_TEMP//\\//}/$key"
path="$folder/helmguard"
if [[ $RUNNER_OS == Windows ]]; then path+=.exe; fi

if [[ ! -x $path ]]; then
  code=0
  said=$(sh scripts/download "$source" "$folder" 2>&1) || code=$?
  level=notice
  if [[ $code == 3 ]]; then level=warning; fi
  # What the server said is one line of text, and no command.
  said=${said//helmguard: /}
  said=$(printf '%s' "${said//$'\n'/; }" | tr -c '[:print:]' ' ' | sed 's/%/%25/g; s/##\[/# #[/g')
  if [[ $code == 0 ]]; then
    echo "helmguard: $said"
  else
    echo "::$level title=helmguard::A build from source is used, which takes some minutes unless it is cached: $said."
  fi
fi

{
  echo "key=$key"
  echo "path=$path"
  echo "version=${ref:-devel}+source.${source:0:12}"
  if [[ -x $path ]]; then echo "present=true"; fi
} >>"$GITHUB_OUTPUT"
