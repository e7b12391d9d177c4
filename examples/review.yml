# Reviews the upgrades in each pull request. Copy this file to .github/workflows, and replace
# OWNER/truewheel@COMMIT with the repository that you have truewheel from and one of its commits.
name: Review upgrades

# There is no filter on paths, since a required check must run for every pull request.
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The checkout is the merge of the pull request, and its first parent is the base.
          fetch-depth: 2
          persist-credentials: false

      - uses: OWNER/truewheel@COMMIT
        with:
          # Name the Python that you deploy on, so that its wheels are the ones that are compared.
          arguments: --python-version 3.13
