name: Fetch the history
description: Checks out the branch BRANCH at the path HISTORY, or starts that branch.

runs:
  using: composite
  steps:
    - shell: bash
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
