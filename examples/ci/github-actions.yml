# For your own bots, with a store. Copy to .github/workflows/performance.yml, and make the job
# `comment` a required check. The bots run a pull request's code, so have outsiders' runs wait for
# approval. On GitHub Enterprise Server, change the artifact actions to @v3, and pass ./*/*.results.
name: Performance

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  # A new push to a pull request replaces its run, but every push to main is measured.
  group: performance-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

env:
  # The address of your perfstream-serve. It stands here because a fork's run gets no `vars`.
  PERFSTREAM_DB: http://perfstream.example:8080

jobs:
  # Each of these bots is a Linux runner with that label, and with perfstream installed.
  measure:
    strategy:
      fail-fast: false
      matrix:
        bot: [linux, arm]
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
      - if: github.event_name != 'push'
        run: perf/measure.sh > "$DEVICE.results"
      - if: github.event_name != 'push'
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.bot }}
          path: ${{ matrix.bot }}.results

  # perfstream runs only on Linux. Here the benchmark reports by itself, through <perfstream/report.h>.
  measure-macos:
    runs-on: [self-hosted, macos]
    timeout-minutes: 120
    env:
      PERFSTREAM_LABELS: device=macos
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - if: github.event_name == 'push'
        run: for _ in 1 2 3 4 5; do PERFSTREAM_REPORT=$PERFSTREAM_DB ./benchmark; done
        env:
          PERFSTREAM_TOKEN: ${{ secrets.PERFSTREAM_TOKEN }}
      - if: github.event_name != 'push'
        run: for _ in 1 2 3 4 5; do PERFSTREAM_REPORT=file:macos.results ./benchmark; done
      - if: github.event_name != 'push'
        uses: actions/upload-artifact@v4
        with:
          name: results-macos
          path: macos.results

  comment:
    needs: [measure, measure-macos]
    # It runs even if a bot failed, because a required check that is skipped counts as passed.
    if: always() && github.event_name != 'push'
    runs-on: [self-hosted, linux]
    permissions:
      contents: read
      pull-requests: write
    steps:
      - if: needs.measure.result != 'success' || needs.measure-macos.result != 'success'
        run: echo '::error::A bot could not measure this request.'; exit 1
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # to find the base
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          merge-multiple: true
      - run: perf/comment.sh ./*.results
        env:
          GITHUB_TOKEN: ${{ github.token }}
