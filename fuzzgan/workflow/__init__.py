"""The steps that the pipeline, the command and the API all run."""
