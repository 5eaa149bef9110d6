# always_run, because pre-commit skips a hook with `files` when a commit only deletes.
- id: helmguard-binary
  name: helmguard
  description: Stop changes that orphan, drop or reinstall a Helm release. Downloads the released binary.
  entry: scripts/hook check --staged
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: helmguard
  name: helmguard
  description: The same check, built from source.
  entry: helmguard check --staged
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: helmguard-system
  name: helmguard
  description: The same check, with the helmguard that is on PATH.
  entry: helmguard check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
