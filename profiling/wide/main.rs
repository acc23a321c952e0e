//! Times each feature through Rust and the command line, at a small size and at a large one.
//!
//! `cargo bench --bench wide [-- WORD]` runs the cases whose names hold the word.

mod commands;
mod edits;
mod embedding;
mod frames;
mod lighting;
mod measuring;
mod shaders;
#[allow(dead_code, reason = "the samples' shapes, of which a few are needed")]
#[path = "../../samples/scenes/shapes.rs"]
mod shapes;
mod streaming;
mod temporal;
mod town;

use std::time::Instant;

use anyhow::Result;

/// Something to time, in milliseconds, at two sizes.
struct Case {
    name: &'static str,
    sizes: [usize; 2],
    time: fn(usize) -> Result<f64>,
}

fn main() -> Result<()> {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).unwrap_or_default();
    println!("| Case | Small | ms | Large | ms |\n|---|--:|--:|--:|--:|");
    for case in [
        edits::CASES,
        embedding::CASES,
        frames::CASES,
        lighting::CASES,
        measuring::CASES,
        shaders::CASES,
        streaming::CASES,
        temporal::CASES,
        commands::CASES,
    ]
    .into_iter()
    .flatten()
    {
        if case.name.contains(&word) {
            let [small, large] = case.sizes;
            let (quick, slow) = ((case.time)(small)?, (case.time)(large)?);
            println!("| {} | {small} | {quick:.2} | {large} | {slow:.2} |", case.name);
        }
    }
    Ok(())
}

/// The milliseconds that `work` takes.
fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// The median of seven rounds, after two that warm up. `round` gets its number and returns its time.
fn median(round: impl FnMut(u32) -> Result<f64>) -> Result<f64> {
    let mut times = (0..9).map(round).collect::<Result<Vec<_>>>()?.split_off(2);
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}
