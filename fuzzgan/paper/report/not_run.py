"""The first page's part for one of the paper's experiments that was not run."""

from fuzzgan.paper.report.published import PUBLISHED
from fuzzgan.report.markdown import NOT_RUN, gain, percent, table

ASSUMED_STEPS_PER_SECOND = 50
MANUAL = {"mnist": "pipeline.md#budgets", "lsun": "pipeline.md#cost"}


def not_run_section(subject: str) -> str:
    paper = PUBLISHED[subject]
    figures = {
        "Target's accuracy (Table I)": percent(paper.accuracy),
        "People telling real from generated (Table IV)": percent(paper.human_accuracy, 2),
        "Inception score (Table V)": (
            f"{paper.inception_generated:.2f} (real: {paper.inception_real:.2f})"
        ),
        "Errors, of all candidates (Table VI)": percent(paper.error_rate),
        "Output of the neuron aimed at (Table VIII)": gain(paper.output_gain),
        "Its activations (Table VIII)": gain(paper.activation_gain),
        f"Coverage with up to {paper.coverage_tests:,} tests (Figure 4)": percent(paper.coverage),
        "Relative gain from retraining (Figure 5)": gain(paper.retraining_gain),
    }
    steps = paper.epochs * (paper.training_images // paper.batch_size)
    hours = steps / ASSUMED_STEPS_PER_SECOND / 3600
    rows = table(["", "The paper", "Ours"], ([*row, NOT_RUN] for row in figures.items()))
    return f"""## {paper.target} on {paper.title}: {NOT_RUN}

{rows}

```sh
dvc exp run -S 'subjects=[{",".join(PUBLISHED)}]' -S budget=full
```

Estimated cost: the paper's {paper.epochs:,} epochs over {paper.training_images:,} images are \
{steps:,} steps: {hours:,.1f} hours on a GPU that takes {ASSUMED_STEPS_PER_SECOND} a second. That \
rate is assumed, not measured. [What else it needs](../docs/{MANUAL[subject]}).
"""
