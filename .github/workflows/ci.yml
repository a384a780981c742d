name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

env:
  VULKAN_SDK_VERSION: 1.4.321.0

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian 12 is the one that packages both shaderc and RenderDoc.
          - { name: linux-x86_64, os: ubuntu-latest, container: "rust:1.95-bookworm" }
          - { name: windows-x86_64, os: windows-latest, suffix: .exe }
          # MoltenVK is reported to crash on hosted runners, so this job does not block a release.
          - { name: macos-aarch64, os: macos-latest, may_fail: true }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    continue-on-error: ${{ matrix.may_fail || false }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal -c clippy -c rustfmt && rustup default 1.95

      - name: Install the Vulkan SDK, and lavapipe on Windows
        if: runner.os != 'Linux'
        uses: jakoch/install-vulkan-sdk-action@v1
        with:
          vulkan_version: ${{ env.VULKAN_SDK_VERSION }}
          install_runtime: ${{ runner.os == 'Windows' }}
          install_lavapipe: ${{ runner.os == 'Windows' }}
          # On a cache hit it skips the installer, which is what registers the validation layer.
          cache: false

      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os == 'Windows'
        shell: cmd
        run: reg add HKLM\SOFTWARE\Khronos\Vulkan\Drivers /v C:\lavapipe\share\vulkan\icd.d\lvp_icd.x86_64.json /t REG_DWORD /d 0 /f
      - if: runner.os == 'Windows'
        run: cargo test --locked
      # macOS drops DYLD_ variables on the way into its own shell, so they are set inside it.
      - if: runner.os == 'macOS'
        run: source "$VULKAN_SDK/../setup-env.sh" && cargo test --locked
        env:
          MVK_CONFIG_USE_METAL_ARGUMENT_BUFFERS: "0"

      - name: Build the release
        if: startsWith(github.ref, 'refs/tags/')
        run: |
          cargo build --release --locked
          # An artifact loses its files' modes, and an archive inside it keeps them.
          tar -czf octalab-${{ matrix.name }}.tar.gz -C target/release octalab${{ matrix.suffix }}
      - if: startsWith(github.ref, 'refs/tags/')
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: octalab-${{ matrix.name }}.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" octalab-* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
