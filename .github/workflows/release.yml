name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      fail-fast: false # One system's failure must not cost the others their release.
      matrix:
        include:
          # In Debian 12, so that the package asks for no newer C library than that one's.
          - {system: linux, runner: ubuntu-24.04, container: "python:3.11-bookworm", app: dist/tuckaway/tuckaway}
          - {system: macos, runner: macos-15, container: "", app: dist/Tuckaway.app/Contents/MacOS/tuckaway}
          - {system: windows, runner: windows-2025, container: "", app: dist/tuckaway/tuckaway.exe}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - if: matrix.system != 'linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: matrix.system == 'windows'
        run: |
          choco install innosetup --yes --no-progress
          echo 'C:\Program Files (x86)\Inno Setup 6' >>"$GITHUB_PATH"
          echo PYTHON=python >>"$GITHUB_ENV"
          echo PYTHONUTF8=1 >>"$GITHUB_ENV"
      - name: Test
        run: tests/run -q
      - name: Build
        run: packaging/build
      - name: Ask the built app
        run: |
          source packaging/venv.sh
          "$venv_python" packaging/smoke.py smoke "$PWD/${{ matrix.app }}"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.system }}
          path: |
            dist/*.deb
            dist/*.tar.gz
            dist/*.dmg
            dist/*-setup.exe
  publish:
    needs: build
    if: ${{ !cancelled() }} # The draft has whatever passed.
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: pipx run build --wheel
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
