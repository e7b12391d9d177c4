# Reviews each pull request that changes the lock, and keeps one comment up to date.
# Copy it to .github/workflows, and set the variable TRUEWHEEL_SOURCE to what pip should install truewheel from,
# such as the URL of a wheel or a git+https URL with a commit.
name: Review upgrades

on:
  pull_request:
    paths: [uv.lock]

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # This is the merge of the pull request, and its first parent is the base.
          fetch-depth: 2
          persist-credentials: false

      - name: Install truewheel
        working-directory: ${{ runner.temp }}
        env:
          SOURCE: ${{ vars.TRUEWHEEL_SOURCE }}
        run: pipx install "$SOURCE"

      - name: Review
        run: |
          # Name the Python that you deploy on, so that its wheels are the ones that are compared.
          review() { truewheel review --base HEAD^1 --python-version 3.13 "$@"; }
          review --format html > "$RUNNER_TEMP/review.html" || true
          review --format markdown --fail-on risk,breaking > "$RUNNER_TEMP/comment.md"

      - name: Attach the page
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: review
          path: ${{ runner.temp }}/review.html

      - name: Post the comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          IS_FORK: ${{ github.event.pull_request.head.repo.fork }}
        run: |
          test -s "$RUNNER_TEMP/comment.md"
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
          # The token of a fork's pull request cannot write, so that has only the summary.
          if [ "$IS_FORK" != true ]; then
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none
          fi
