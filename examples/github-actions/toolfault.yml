# Explores an agent on three runners, and gates on the merged result.
#
# Copy this to .github/workflows/ in the repository that has your toolfault.yaml. Set the
# repository variable TOOLFAULT_GIT_URL to where toolfault can be cloned from, and install
# your agent's own dependencies in the plan and shard jobs.
name: toolfault
on: [pull_request, workflow_dispatch]
permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", cache: false}
      - name: Build toolfault from a clone
        env:
          TOOLFAULT_GIT_URL: ${{ vars.TOOLFAULT_GIT_URL }}
        run: |
          git clone --depth 1 "${TOOLFAULT_GIT_URL:?set this repository variable}" "$RUNNER_TEMP/toolfault"
          go build -C "$RUNNER_TEMP/toolfault" -o "$PWD/kit/toolfault" ./cmd/toolfault
          echo "$PWD/kit" >> "$GITHUB_PATH"
      - name: Save the plan
        run: toolfault explore --dry-run -o kit/plan.json
      - uses: actions/upload-artifact@v7 # every job gets the same build and the same plan
        with: {name: kit, path: kit, retention-days: 7, overwrite: true}

  shard:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3] # counted from 1; add more as you like
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: {name: kit, path: kit}
      - name: Run the shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          chmod +x kit/toolfault # artifacts lose their permissions
          export PATH="$PWD/kit:$PATH"
          status=0
          toolfault explore --plan kit/plan.json --shard "$SHARD/$SHARDS" --run-dir "results/shard-$SHARD" || status=$?
          # 1 (a violation) and 3 (no verdict) are results, and the gate decides on them.
          case $status in 0 | 1 | 3) ;; *) exit "$status" ;; esac
      # Whoever can read the repository can download artifacts. So upload the result and the
      # redacted .trial folders, and not what the agent and its servers wrote beside them.
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: |
            results/*/result.json
            results/*/plan.json
            results/*/trials/*/.trial
          include-hidden-files: true
          if-no-files-found: error
          retention-days: 7
          overwrite: true

  gate:
    needs: shard
    # A skipped job would count as a passed check. With a shard missing, gate exits with 3.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with: {name: kit, path: kit}
      - uses: actions/download-artifact@v8
        with: {pattern: shard-*, path: results, merge-multiple: true}
      - name: Merge the shards
        run: |
          chmod +x kit/toolfault
          kit/toolfault gate results/shard-* --junit junit.xml
      - uses: actions/upload-artifact@v7
        if: always()
        with: {name: junit, path: junit.xml, retention-days: 7, overwrite: true}
