"""The steps of a run, which the pipeline, the command and the API share."""
