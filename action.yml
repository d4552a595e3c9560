name: Config Sync stabilizer
description: Waits until a Config Sync commit has come up healthy, and fails with the cause if it does not.
branding: { icon: check-circle, color: green }

inputs:
  commit:
    description: The commit, image digest or chart version to wait for. An empty value is an error.
    default: ${{ github.sha }}
  name:
    description: The sync's name. The default is root-sync, or the namespace's only sync.
  namespace:
    description: The sync's namespace.
  all:
    description: If true, waits for every sync.
    default: "false"
  selector:
    description: Waits for every sync with these labels, such as team=shop.
  repo:
    description: Waits for every sync that reads this repository. A dot means the checkout's. One URL on each line.
  kubeconfig:
    description: The path of a kubeconfig, or its content. The default is KUBECONFIG, and then ~/.kube/config.
  context:
    description: The kubeconfig's context. The default is the current one.
  contexts:
    description: Several contexts or globs, separated by commas, or all.
  timeout:
    description: How long to wait, such as 20m. The default is 15m.
  or-later:
    description: If true, a descendant of the commit counts too. It needs a checkout.
    default: "false"
  recorded:
    description: If true, the history answers for a commit that has been replaced.
    default: "false"
  keep-waiting:
    description: If true, goes on waiting after Failed, TimedOut or Blocked.
    default: "false"
  blocked-for:
    description: How long Blocked must last before the step fails. The default is 1m.
  live:
    description: If true, judges the objects here, even if a verdict is published.
    default: "false"
  strict:
    description: If true, a live verdict does not assume that a custom resource is healthy.
    default: "false"
  soak:
    description: How long every object must stay healthy, such as 5m. It implies live.
  only:
    description: Judges only these parts of the inventory, one on each line.
  ignore:
    description: Judges all but these parts of the inventory, one on each line.
  rules:
    description: Files of health rules for a live verdict, one on each line.
  logs:
    description: How many lines of each crashed container's log to print.
  junit:
    description: A file to write a JUnit report to.

outputs:
  reason:
    description: Succeeded, Failed, TimedOut, Blocked, Overtaken, NoAnswer or Error. With several syncs, it is the worst.
    value: ${{ steps.wait.outputs.reason }}
  commit:
    description: The whole commit that was judged. Empty if there was none, or if the syncs differ.
    value: ${{ steps.wait.outputs.commit }}
  last-good:
    description: The last commit that came up healthy. Empty if that is not known, or if the syncs differ.
    value: ${{ steps.wait.outputs.last-good }}

runs:
  using: composite
  steps:
    - name: Install stabilizer
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    # Inputs go through the environment. An expression inside `run` would become part of the script.
    - name: Wait for the commit
      id: wait
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/wait.sh"
      env:
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_SELECTOR: ${{ inputs.selector }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_CONTEXTS: ${{ inputs.contexts }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_OR_LATER: ${{ inputs.or-later }}
        INPUT_RECORDED: ${{ inputs.recorded }}
        INPUT_KEEP_WAITING: ${{ inputs.keep-waiting }}
        INPUT_BLOCKED_FOR: ${{ inputs.blocked-for }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SOAK: ${{ inputs.soak }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_LOGS: ${{ inputs.logs }}
        INPUT_JUNIT: ${{ inputs.junit }}
