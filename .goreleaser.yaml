version: 2
project_name: helmguard

builds:
  - main: ./cmd/helmguard
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/app/cli.stamped=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE*, README*, docs/*.md]

checksum:
  name_template: checksums.txt

changelog:
  sort: asc
