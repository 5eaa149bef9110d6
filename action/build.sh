#!/usr/bin/env bash
# Builds the action's own source, whatever Go settings the job has for its own code.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

unset GOOS GOARCH GOFLAGS
CGO_ENABLED=0 GOWORK=off go build -trimpath -buildvcs=false \
  -ldflags "-s -w -X $(GOWORK=off go list -m)/internal/app/cli.stamped=$VERSION" \
  -o "$BINARY" ./cmd/helmguard
