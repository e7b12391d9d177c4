# Builds and tests the packages for each system. A tag such as v0.1.0 also publishes them, by trusted publishing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build
        run: |
          rustup default 1.95
          pip install -r tools/requirements.txt
          python tools/build_packages.py dist
      - name: Test
        run: |
          pip install dist/*.whl -r bindings/python/tests/requirements.txt
          truewheel check dist
          pytest bindings/python/tests
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$(truewheel --version)" = "truewheel ${GITHUB_REF_NAME#v}"
      - name: Keep one sdist
        if: matrix.system != 'ubuntu-24.04'
        run: rm dist/*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.system }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Check the wheels against each other and the sdist
        run: |
          pipx install dist/*manylinux*_x86_64.whl
          truewheel check dist
      - uses: pypa/gh-action-pypi-publish@release/v1
