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
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    permissions:
      contents: write
    outputs:
      status: ${{ steps.nightly.outputs.status }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Fetch the history
        run: |
          found=$(git ls-remote --heads origin "$BRANCH")
          if [ -n "$found" ]; then
            git fetch --depth=1 origin "$BRANCH"
            start=FETCH_HEAD
          else
            empty=$(git mktree < /dev/null)
            start=$(git -c user.name=nightly -c user.email= commit-tree -m "Start the history" "$empty")
          fi
          git worktree add --detach "$HISTORY" "$start"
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
      - name: Keep the history
        if: ${{ !cancelled() && steps.nightly.conclusion != 'skipped' }}
        run: |
          cd "$HISTORY"
          git add -- '*.zip'
          git -c user.name=nightly -c user.email= commit -m "Add the night of $(date -u +%F)"
          git push origin "HEAD:refs/heads/$BRANCH"
      - name: Build the site
        run: .venv/bin/gradspec report reports/nightly --out build/site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/site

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
      - uses: actions/deploy-pages@v4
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
