# Copy to .github/workflows/performance.yml. Each bot is a runner with that label, and with
# perfstream installed. They run a pull request's code, so have outsiders' runs wait for approval.
name: Performance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  # A new push to a pull request replaces its run, but every push to main is measured.
  group: performance-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

env:
  PERFSTREAM_DB: ${{ vars.PERFSTREAM_DB }} # the address of a perfstream-serve

jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        bot: [linux, macos]
    runs-on: [self-hosted, "${{ matrix.bot }}"]
    timeout-minutes: 120
    env:
      DEVICE: ${{ matrix.bot }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # to put commits in order
          persist-credentials: false
      - if: github.event_name == 'push'
        run: perf/record.sh
        env:
          PERFSTREAM_TOKEN: ${{ secrets.PERFSTREAM_TOKEN }}
      - if: github.event_name == 'pull_request'
        run: perf/measure.sh > "$DEVICE.subunit"
      - if: github.event_name == 'pull_request'
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.bot }}
          path: ${{ matrix.bot }}.subunit

  comment:
    needs: measure # so it runs once, after every bot is green
    if: github.event_name == 'pull_request'
    runs-on: self-hosted
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          merge-multiple: true
      - run: perf/comment.sh ./*.subunit
        env:
          GITHUB_TOKEN: ${{ github.token }}
