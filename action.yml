name: truewheel
description: Review the upgrades in a Python lock file, or check wheels and sdists before an upload.

inputs:
  command:
    description: "`review` or `check`."
    default: review
  arguments:
    description: Further arguments, split as a shell would split them, such as `--python-version 3.13`.
    default: ""
  working-directory:
    description: The directory that has the lock file, or the `dist` directory.
    default: .
  fail-on:
    description: The alerts and groups that fail a review. If this is empty, no alert does.
    default: risk,breaking
  base:
    description: The commit that a review compares with. The default is the base of the pull request or push.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request up to date.
    default: "true"
  token:
    description: The token for that comment. Nothing else gets it.
    default: ${{ github.token }}
  install-from:
    description: What pip should install truewheel from, such as a wheel's URL. The default is to build this action's source.
    default: ""

outputs:
  status:
    description: 0 if the command passed, 1 if it failed, and 2 if something could not be checked.
    value: ${{ steps.run.outputs.status }}

runs:
  using: composite
  steps:
    # Values reach the script only as variables. With -I, Python imports nothing from the checkout.
    - id: locate
      shell: bash
      run: python3 -I "$GITHUB_ACTION_PATH/action/steps.py" locate
      env:
        INPUT_INSTALL_FROM: ${{ inputs.install-from }}

    - if: inputs.install-from == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.locate.outputs.directory }}
        key: ${{ steps.locate.outputs.key }}

    - id: install
      shell: bash
      run: python3 -I "$GITHUB_ACTION_PATH/action/steps.py" install
      env:
        INPUT_INSTALL_FROM: ${{ inputs.install-from }}

    # The program is saved at once, since a cache is otherwise saved only if the job passes.
    - if: steps.install.outputs.built != ''
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.locate.outputs.directory }}
        key: ${{ steps.locate.outputs.key }}

    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: python3 -I "$GITHUB_ACTION_PATH/action/steps.py" run
      env:
        INPUT_INSTALL_FROM: ${{ inputs.install-from }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASE: ${{ inputs.base }}
        MATRIX: ${{ toJSON(matrix) }}

    - id: upload
      if: steps.run.outputs.page != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.run.outputs.name }}
        path: ${{ steps.run.outputs.page }}
        overwrite: true

    - shell: bash
      run: python3 -I "$GITHUB_ACTION_PATH/action/steps.py" report
      env:
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        RESULT: ${{ steps.run.outputs.result }}
        PAGE_URL: ${{ steps.upload.outputs.artifact-url }}
