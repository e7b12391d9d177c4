- id: truewheel-review
  name: truewheel review
  description: Review the upgrades in each changed lock file.
  language: python
  # With -I, Python imports nothing from the repository.
  entry: python -I -m truewheel._pre_commit
  args: ["--fail-on=risk,breaking"]
  files: (^|/)(uv\.lock|poetry\.lock|pdm\.lock|Pipfile\.lock|pylock(\.[^/.]+)?\.toml|[^/]*requirements[^/]*\.txt|requirements/[^/]+\.txt)$
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
