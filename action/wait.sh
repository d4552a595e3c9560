#!/usr/bin/env bash
# Turns the Action's inputs into flags. Each value becomes one argument, joined to its flag, and is never evaluated.
set -euo pipefail

input() {
  printenv "INPUT_$(tr 'a-z-' 'A-Z_' <<<"$1")" || true
}

# The commit is passed even if it is empty, so that an unset variable is an error and not "the newest".
args=("--commit=$(input commit)" "--outputs=$GITHUB_OUTPUT")

for flag in namespace selector context contexts timeout blocked-for soak logs junit; do
  value=$(input "$flag")
  if [[ -n $value ]]; then args+=("--$flag=$value"); fi
done

for flag in repo only ignore rules; do
  while IFS= read -r value; do
    if [[ $value =~ [^[:space:]] ]]; then args+=("--$flag=${value%$'\r'}"); fi
  done <<<"$(input "$flag")"
done

for flag in all or-later recorded keep-waiting live strict; do
  case $(input "$flag") in
    true | True | TRUE) args+=("--$flag") ;;
    false | False | FALSE | "") ;;
    *)
      echo "::error::the input $flag must be true or false"
      exit 1
      ;;
  esac
done

kubeconfig=$(input kubeconfig)
if [[ $kubeconfig == *$'\n'* || $kubeconfig == "{"* ]]; then
  file=$(mktemp "$RUNNER_TEMP/kubeconfig.XXXXXX")
  trap 'rm -f "$file"' EXIT
  printf '%s\n' "$kubeconfig" >"$file"
  args+=("--kubeconfig=$file")
elif [[ -n $kubeconfig ]]; then
  args+=("--kubeconfig=$kubeconfig")
fi

name=$(input name)
if [[ -n $name ]]; then args+=(-- "$name"); fi

stabilizer wait "${args[@]}"
