#!/usr/bin/env bash
# Names the binary after a hash of the action's source. setup-go's own cache
# cannot do that, since it hashes only files inside the workspace.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

sources=$(find . \( -name '.?*' -o -name testdata -o -path ./docs -o -path ./dist \) -prune -o -type f ! -name '*_test.go' -print | LC_ALL=C sort)
# git hashes alike on every runner; sha256sum is not on all of them.
hash=$({
  printf '%s\n' "$ACTION_REF" "$sources"
  while IFS= read -r source; do printf '%s\0' "$source"; done <<<"$sources" | xargs -0 cat
} | git hash-object --stdin)

key="helmguard-$RUNNER_OS-$RUNNER_ARCH-$hash"
path="$RUNNER_TEMP/$key/helmguard"
if [[ $RUNNER_OS == Windows ]]; then path+=.exe; fi
ref=${ACTION_REF//[^A-Za-z0-9._-]/-}

{
  echo "key=$key"
  echo "path=$path"
  echo "version=${ref:-devel}+source.${hash:0:12}"
  if [[ -x $path ]]; then echo "present=true"; fi
} >>"$GITHUB_OUTPUT"
