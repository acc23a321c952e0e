//! A run as JUnit XML.

use std::io::Write;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::outcome::{Outcome, Run, Status};

pub fn write(run: &Run, out: impl Write) -> Result<()> {
    let mut suite = TestSuite::new(&run.title);
    suite.add_properties(run.device.as_deref().map(|device| ("device", device)));
    suite.add_test_cases(run.outcomes.iter().map(|outcome| test_case(outcome, &run.title)));
    let time = run.outcomes.iter().map(|outcome| outcome.time).sum();
    suite.set_time(time);
    Ok(Report::new("lucerna check").set_time(time).add_test_suite(suite).serialize(out)?)
}

fn test_case(outcome: &Outcome, suite: &str) -> TestCase {
    let mut status = match outcome.status {
        Status::Passed | Status::Updated => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(outcome.problems.join("; ")).set_description(outcome.to_string());
    let mut case = TestCase::new(&outcome.name, status);
    case.set_classname(suite).set_time(outcome.time).set_system_out(outcome.errors());
    case
}
