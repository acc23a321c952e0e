//! A run as one page, which needs no other file, no network and no script.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::flip::Picture;
use super::outcome::{CounterChange, Outcome, Run, Status};
use crate::report;

pub fn page(run: &Run) -> Markup {
    let mut worst_first: Vec<_> = run.outcomes.iter().collect();
    worst_first.sort_by_key(|outcome| outcome.status);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width";
                title { (run.summary()) " - " (run.title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (run.title) ": " (run.summary()) }
                p .aside { @if let Some(device) = &run.device { (device) ". " } "Lucerna " (env!("CARGO_PKG_VERSION")) }
                @for outcome in worst_first { (case(outcome)) }
            }
        }
    }
}

fn case(outcome: &Outcome) -> Markup {
    let word = outcome.status.word();
    // Many cases pass, and their other two pictures would triple the page's size.
    let compared = outcome.status != Status::Passed;
    let before = outcome.before.as_ref().filter(|_| compared);
    let map = outcome.difference.as_ref().filter(|_| compared).map(|difference| &difference.map);
    html! {
        details #(outcome.name) .(word) open[!outcome.problems.is_empty()] {
            summary {
                b { (word) } " " (outcome.name) " "
                span .aside { (outcome.errors()) " " (format!("({:.1} s)", outcome.time.as_secs_f64())) }
            }
            ul { @for problem in &outcome.problems { li { (problem) } } }
            @if let Some(driver) = &outcome.recorded_on { p .aside { "The baseline is from " (driver) "." } }
            @if before.is_some() {
                label { input type="checkbox"; " Lay After over Before, and point at it to flip" }
            }
            div .pictures {
                (figure("before", "Before", before))
                (figure("after", "After", outcome.after.as_ref()))
                (figure("difference", "Difference by FLIP: black is 0, white is 1", map))
            }
            @if !outcome.counters.is_empty() { (counters(&outcome.counters)) }
            @if !outcome.log.is_empty() { pre { (outcome.log) } }
        }
    }
}

fn figure(class: &str, caption: &str, picture: Option<&Picture>) -> Markup {
    html! {
        @if let Some(Picture { png, .. }) = picture {
            figure .(class) {
                img alt=(caption) src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) };
                figcaption { (caption) }
            }
        }
    }
}

fn counters(counters: &[CounterChange]) -> Markup {
    html! {
        table {
            tr { th { "Counter" } th { "Before" } th { "After" } th { "Change" } }
            @for &CounterChange { ref name, before, after, is_too_much } in counters {
                tr .worse[is_too_much] .better[after < before] {
                    td { (name) } td { (before) } td { (after) }
                    td { @if before != after { (report::change(before, after)) } }
                }
            }
        }
    }
}
