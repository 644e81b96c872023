name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  suite:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-wasm]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # one test makes a course with an earlier release
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make ${{ matrix.target }}

  walkthrough:
    name: An instructor's week on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install . pytest
      - run: python tests/platforms/walkthrough.py
      # The shared fixtures fork, which Windows cannot. These tests use none of them.
      - if: runner.os != 'Linux'
        run: python -m pytest --noconftest -m wasm tests/test_confinement.py
