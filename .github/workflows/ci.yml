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
      CI: "" # and so are the tests that download the multilingual embeddings when this is set
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python course.py test -m "not browser"

  everything:
    name: Lint, servers, browser and a real model
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    container:
      image: python:3.11-bookworm
      options: --privileged # the hub's tests make namespaces and mounts
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  devcontainer:
    name: Dev container
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - run: npm install --global @devcontainers/cli@0.91.0
      - run: devcontainer up --workspace-folder .
      - run: devcontainer exec --workspace-folder . python3 course.py doctor

  newest:
    name: Newest releases
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      TESTS_MAY_SKIP: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Pin the newest release of everything
        run: python course.py --extra test run python -m scripts.pins --upgrade --change-platforms
      - name: Show which sentences and outputs have gone stale
        run: python course.py test tests/library_facts tests/exercises tests/notebooks
