# Copy it to .github/workflows/, and put your own models and data under `env`.
name: FuzzGAN
on: pull_request
permissions:
  contents: read
jobs:
  model:
    runs-on: ubuntu-latest
    env:
      FUZZGAN: ./fuzzgan[onnx]   # A clone, submodule or wheel of FuzzGAN.
      OLD: models/released.onnx
      NEW: models/candidate.onnx
      INPUT: --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225
      DATA: data/val
      SUITE: tests/suite
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - uses: actions/cache@v5   # The packages, and the oracle's pretrained weights.
        with:
          path: |
            ~/.cache/pip
            ~/.cache/huggingface
            ~/.cache/torch
          key: fuzzgan-${{ runner.os }}-${{ hashFiles('fuzzgan/pyproject.toml', 'fuzzgan/params.yaml') }}
      - run: pip install "$FUZZGAN"
      - name: Is the new model worse?
        run: >-
          fuzzgan compare --model "$OLD" --new-model "$NEW" $INPUT --data "$DATA" --out comparison
          --minutes 10 --fail-if-worse --markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Do known faults stay mended?
        if: ${{ !cancelled() }}
        run: >-
          fuzzgan replay "$SUITE" --model "$NEW" $INPUT --min-accuracy 0.9 --markdown
          >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6   # It holds changed copies of your photos.
        if: ${{ !cancelled() }}
        with:
          name: fuzzgan
          path: |
            comparison/report
            comparison/suite
