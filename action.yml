# See "HOSTED RUNNERS" in man/perfstream-ci.7.md.
name: perfstream
description: Says whether a pull request is slower than its base, and which lines made it so

inputs:
  command:
    description: The benchmark, as a shell command. Give this or `suite`.
  suite:
    description: A suite's TOML file
  build:
    description: A shell command that builds a checkout
  policy:
    description: A policy's TOML file
  instructions:
    description: With `true`, count instructions in place of time
    default: "false"
  token:
    description: For the comment, which is left out where the token may not write
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        if ! command -v perfstream-compare; then
          key=$("$GITHUB_ACTION_PATH/examples/ci/hosted/install.sh" --key)
          echo "key=$key" >> "$GITHUB_OUTPUT"
        fi
    - if: steps.source.outputs.key
      uses: actions/cache/restore@v4
      id: cache
      with:
        path: ${{ runner.temp }}/perfstream
        key: perfstream-${{ steps.source.outputs.key }}
    - if: steps.source.outputs.key
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/examples/ci/hosted/install.sh" "$RUNNER_TEMP/perfstream"
        echo "$RUNNER_TEMP/perfstream/bin" >> "$GITHUB_PATH"
    # Saved now, because a job that fails saves nothing at its end.
    - if: steps.source.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/perfstream
        key: perfstream-${{ steps.source.outputs.key }}
    - shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PERF_BASE: ${{ github.event.merge_group.base_sha }}
        COMMAND: ${{ inputs.command }}
        SUITE: ${{ inputs.suite }}
        BUILD: ${{ inputs.build }}
        POLICY: ${{ inputs.policy }}
        INSTRUCTIONS: ${{ inputs.instructions == 'true' && 'yes' || '' }}
      run: |
        "$GITHUB_ACTION_PATH/examples/ci/hosted/compare.sh" ${INSTRUCTIONS:+--instructions} \
          ${SUITE:+"--suite=$SUITE"} ${BUILD:+"--build=$BUILD"} ${POLICY:+"--policy=$POLICY"} \
          -- ${COMMAND:+"$COMMAND"}
