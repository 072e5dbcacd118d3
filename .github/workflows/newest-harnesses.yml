name: Newest harnesses

# Harnesses change their hooks and transcripts without notice. This finds out before users do.
on:
  schedule:
    - cron: "23 5 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Allow the network namespaces that the harnesses run in
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Pin each harness to its newest release
        working-directory: tests/rigs/clis
        run: |
          jq -r '.dependencies | keys[] + "@latest"' package.json |
            xargs npm install --package-lock-only --save-exact --ignore-scripts
          jq .dependencies package.json | tee -a "$GITHUB_STEP_SUMMARY"
      - run: .ci/run
