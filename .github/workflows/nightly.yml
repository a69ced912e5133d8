# Runs every backend, keeps the history on a branch of its own, and publishes the site.
# In the repository's settings, the source of Pages must be GitHub Actions.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: nightly
  cancel-in-progress: false

env:
  BRANCH: nightly-history
  HISTORY: reports/nightly/history

jobs:
  # This job installs and runs other people's code, so its token can write nothing.
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    permissions:
      contents: read
    outputs:
      status: ${{ steps.nightly.outputs.status }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # The last is the default, and the first is for the newest JAX.
          python-version: |
            3.13
            3.11
      - uses: ./.github/actions/history
      - name: Install gradspec
        run: make .venv/installed
      - name: Install the engines
        continue-on-error: true # One that does not install shows as broken.
        run: make --keep-going engines
      - name: Run
        id: nightly
        run: |
          status=0
          .venv/bin/gradspec nightly --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
          [ "$status" -le 1 ]
      - name: Hand over the history
        if: ${{ !cancelled() && steps.nightly.conclusion != 'skipped' }}
        uses: actions/upload-artifact@v7
        with:
          name: history
          path: ${{ env.HISTORY }}/*.zip
      - name: Build the site
        run: .venv/bin/gradspec report reports/nightly --out build/site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  keep:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/history
      - uses: actions/download-artifact@v8
        with:
          name: history
          path: ${{ runner.temp }}/history
      - name: Add the night's records
        run: |
          for record in "$RUNNER_TEMP"/history/*.zip; do
            [ -e "$HISTORY/${record##*/}" ] || cp "$record" "$HISTORY"
          done
          cd "$HISTORY"
          git add -- '*.zip'
          git -c user.name=nightly -c user.email= commit -m "Add the night of $(date -u +%F)"
          git push origin "HEAD:refs/heads/$BRANCH"

  publish:
    needs: run
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: pages

  # Apart, so that a night with regressions is still published.
  gate:
    needs: run
    runs-on: ubuntu-latest
    steps:
      - name: Fail if anything regressed
        env:
          STATUS: ${{ needs.run.outputs.status }}
        run: exit "$STATUS"
