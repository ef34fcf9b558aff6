name: Callweave review
description: Say what a pull request broke, what to check and which tests to run, in one comment that is kept up to date.
branding:
  icon: share-2
  color: blue

inputs:
  fail-on:
    description: Fail the job at this level (any, api, cycles, low, medium, high or critical). Empty never fails.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. The job summary is always written.
    default: "true"
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}
  program:
    description: A callweave that is already installed. By default the action's own version is fetched, or else built.
    default: ""

runs:
  using: composite
  steps:
    - id: install
      if: inputs.program == ''
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        RELEASE: ${{ github.action_ref }}
        SOURCE: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/action/install"'
    - shell: bash
      env:
        CALLWEAVE_PROGRAM: ${{ inputs.program || steps.install.outputs.program }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        TOKEN: ${{ inputs.token }}
      run: node "$GITHUB_ACTION_PATH/action/review.mjs"
