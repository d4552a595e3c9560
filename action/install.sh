#!/usr/bin/env bash
# Builds the command from the Action's own files, so that it is the version that the workflow names, and puts it on PATH.
set -euo pipefail

if ! node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 1000 + +minor < 20019 ? 1 : 0)'; then
  echo "::error::stabilizer needs Node 20.19 or later on PATH; add actions/setup-node before this step"
  exit 1
fi

cd "$GITHUB_ACTION_PATH"
node scripts/setup.js

folder=$(mktemp -d "$RUNNER_TEMP/stabilizer.XXXXXX")
ln -s "$PWD/dist/stabilizer.js" "$folder/stabilizer"
echo "$folder" >>"$GITHUB_PATH"
