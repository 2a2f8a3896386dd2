"""One script for each stage of dvc.yaml. Run them as modules: python -m stages.NAME."""
