"""The paper's tables, figures and claims, beside ours."""
