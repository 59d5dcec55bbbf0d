# Builds the program and the Python package for each system, and tries each where it was built.
# A tag such as v0.1.0 also drafts a release that holds them. Nothing is published without a person.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}

      # Zig links against glibc 2.17, so that both run on the old systems of clusters.
      - name: Build for Linux
        if: runner.os == 'Linux'
        run: |
          python -m pip install 'maturin[zig]>=1.9.4,<2' cargo-zigbuild
          cargo zigbuild --release --locked --target "$TARGET.2.17" --bin askless
          maturin build --release --locked --target "$TARGET" --zig --compatibility manylinux2014 --out dist

      - name: Build for macOS or Windows
        if: runner.os != 'Linux'
        run: |
          python -m pip install 'maturin>=1.9.4,<2'
          maturin build --release --locked --target "$TARGET" --out dist
          # Python brings Microsoft's C runtime, but the program may be alone on its machine.
          if [[ $RUNNER_OS == Windows ]]; then export RUSTFLAGS='-C target-feature=+crt-static'; fi
          cargo build --release --locked --target "$TARGET" --bin askless

      - name: Pack the program
        run: |
          name=askless-$TARGET
          mkdir "$name"
          cp -R README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs examples "$name"
          cp crates/askless-web/demo/README.md "$name/LICENSE-DEMO.md"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/release/askless.exe" "$name"
            python -m zipfile --create "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/askless" "$name"
            python -m tarfile --create "dist/$name.tar.gz" "$name"
          fi

      - name: Try the program
        run: python scripts/smoke "askless-$TARGET/askless"

      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          python scripts/smoke

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  source:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The oldest Python and Rust that askless claims to work with.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: "1.95"
      - name: Build the source package, install from it, and try that
        run: |
          python -m pip install 'maturin>=1.9.4,<2'
          maturin sdist --out dist
          python -m pip install dist/*.tar.gz
          python scripts/smoke
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(askless --version)" = "askless ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: source
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- askless* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* --draft --verify-tag --notes "See CHANGELOG.md."
