"""The steps of a run, in order. The command follows these lists, and dvc.yaml is made from them."""

from fuzzgan.steps.audit import audit
from fuzzgan.steps.calibrate import calibrate
from fuzzgan.steps.comparing import compare_models, report_comparison
from fuzzgan.steps.conditions_oracle import fit_oracle
from fuzzgan.steps.conditions_report import diagnose
from fuzzgan.steps.conditions_search import break_photos
from fuzzgan.steps.download import download, prepare
from fuzzgan.steps.fuzz import make_suite
from fuzzgan.steps.inspect import store_inspection
from fuzzgan.steps.job import Step
from fuzzgan.steps.report import report
from fuzzgan.steps.train_judge import train_a_judge
from fuzzgan.steps.train_refereed import train_edit
from fuzzgan.steps.train_target import train_target
from fuzzgan.steps.warm_start import train_clean_gan

# Either start leaves a target and data, and the rest is the same for both.
START_BUILT_IN = [
    Step("download", download),
    Step("prepare", prepare),
    Step("train_target", train_target),
]
START_OWN = [Step("inspect", store_inspection)]
SEARCHING = [
    Step("train_judge", train_a_judge, "referee"),
    Step("calibrate", calibrate),
    Step("train_judge", train_a_judge, "auditor"),
    Step("warm_start", train_clean_gan),
    Step("train_refereed", train_edit),
    Step("fuzz", make_suite, "refereed"),
]
REPORTING = [Step("audit", audit), Step("report", report)]


# For a user's subject, in place of the last two lists.
BY_CONDITIONS = [
    Step("calibrate", fit_oracle),
    Step("fuzz", break_photos),
    Step("report", diagnose),
]


COMPARING = [BY_CONDITIONS[0], Step("fuzz", compare_models), Step("report", report_comparison)]
