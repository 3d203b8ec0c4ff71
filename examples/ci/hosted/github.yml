# Copy to .github/workflows/performance.yml, and name your own build, benchmark and copy of perfstream.
name: Performance

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/perfstream@main
        with:
          build: make
          command: ./benchmark
