name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pinned:
    name: Pinned versions, ${{ matrix.os }}, Python ${{ matrix.python }}
    if: github.event_name != 'schedule'
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.13" }
          - { os: macos-latest, python: "3.12" }
          - { os: windows-latest, python: "3.11" }
    env:
      TESTS_MAY_SKIP: "1" # the servers, the browser and the real model are in the next job
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install uv
      - run: uv run --extra test pytest -n 2 -m "not browser"

  everything:
    name: Lint, servers, browser and a real model
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    container:
      image: python:3.11-bookworm
      options: --privileged # the hub's tests make namespaces and mounts
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  newest:
    name: Newest releases
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      TESTS_MAY_SKIP: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Turn every pin into a lower bound
        run: sed -i -E 's/([A-Za-z0-9]|\])==([0-9])/\1>=\2/g' pyproject.toml
      - run: pip install uv
      - name: Show which sentences and outputs have gone stale
        run: uv run --extra test pytest -n 2 tests/library_facts tests/exercises tests/notebooks
