"""A skip is a failure in CI, and is spelled out everywhere else."""

import os
from collections import Counter

import pytest

IN_CI = os.environ.get("CI", "").lower() in {"true", "1"}


def reason_of(report):
    return report.longrepr[2].removeprefix("Skipped: ")


def refuse_skip(report):
    if IN_CI and report.skipped and not hasattr(report, "wasxfail"):
        report.longrepr = f"Nothing may be skipped in CI: {reason_of(report)}"
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return refuse_skip((yield))


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(reason_of(report) for report in terminalreporter.stats.get("skipped", []))
    if reasons:
        terminalreporter.section("Not tested on this machine", yellow=True)
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count} skipped: {reason}")
