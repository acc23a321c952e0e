//! `lucerna plot`: lines on two logarithmic axes, as SVG.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::output::OutputFile;
use crate::versioned;

pub const HELP: &str = "\
Example:
  lucerna bench gallery --sweep-lights 100,1000,10000 --json > sweep.json
  lucerna plot sweep.json --out sweep.svg";

pub const FORMAT: u32 = 1;
const SIZE: [f64; 2] = [720.0, 420.0];
/// The axes' ends. Y runs down, and the lines' names go to the right.
const ACROSS: [f64; 2] = [70.0, 590.0];
const UP: [f64; 2] = [360.0, 60.0];
const COLORS: [&str; 6] = ["#c2410c", "#666", "#1d4ed8", "#15803d", "#7e22ce", "#0e7490"];
const VALUES: RangeInclusive<f64> = 1e-9..=1e12;

#[derive(clap::Args)]
pub struct PlotArgs {
    /// What `bench --json` printed for a sweep, or a file of your own in that form
    #[arg(value_name = "SWEEP.json")]
    sweep: PathBuf,
    #[arg(long, short, value_name = "F.svg")]
    out: PathBuf,
}

pub fn run(PlotArgs { sweep, out }: &PlotArgs) -> Result<()> {
    let (out, plot) = (OutputFile::new(out)?, versioned::read::<Plot>(sweep, FORMAT)?);
    plot.write(&out).with_context(|| format!("cannot plot {}", sweep.display()))
}

#[derive(Serialize, Deserialize)]
pub struct Plot {
    pub title: String,
    pub x_label: String,
    pub lines: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    pub name: String,
    pub points: Vec<[f64; 2]>,
}

impl Plot {
    pub fn write(&self, file: &OutputFile) -> Result<()> {
        let points = self.lines.iter().flat_map(|line| &line.points);
        ensure!(points.clone().next().is_some(), "there are no points");
        ensure!(points.clone().flatten().all(|value| VALUES.contains(value)), "values must be from 1e-9 to 1e12");
        let [x, y] = [(0, ACROSS), (1, UP)].map(|(i, ends)| Axis::around(points.clone().map(|point| point[i]), ends));
        file.write(|out| Ok(writeln!(out, "{}", self.svg(&x, &y).into_string())?))
    }

    fn svg(&self, x: &Axis, y: &Axis) -> Markup {
        let [width, height] = SIZE;
        // XML has no way to hold most control characters.
        let plain =
            |text: &str| text.replace(|letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter), " ");
        html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={"0 0 " (width) " " (height)} font-family="sans-serif"
                font-size="13" text-anchor="middle" fill="#333" {
                rect width="100%" height="100%" fill="#fff" {}
                text x=(width / 2.0) y="28" { (plain(&self.title)) }
                text x=((ACROSS[0] + ACROSS[1]) / 2.0) y=(height - 14.0) { (plain(&self.x_label)) }
                @for tick in x.ticks() {
                    path d={"M" (x.place(tick)) " " (UP[0]) "V" (UP[1])} stroke="#ddd" {}
                    text x=(x.place(tick)) y=(UP[0] + 20.0) { (tick) }
                }
                @for tick in y.ticks() {
                    path d={"M" (ACROSS[0]) " " (y.place(tick)) "H" (ACROSS[1])} stroke="#ddd" {}
                    text x=(ACROSS[0] - 8.0) y=(y.place(tick) + 4.0) text-anchor="end" { (tick) }
                }
                @for ((line, color), row) in self.lines.iter().zip(COLORS.iter().cycle()).zip(0..) {
                    g fill=(color) {
                        @let places = line.points.iter().map(|point| format!("{},{}", x.place(point[0]), y.place(point[1])));
                        polyline points=(places.collect::<Vec<_>>().join(" ")) fill="none" stroke=(color) stroke-width="2" {}
                        @for &[at, value] in &line.points {
                            circle cx=(x.place(at)) cy=(y.place(value)) r="3" {}
                            text x=(x.place(at)) y=(y.place(value) - 9.0) { (rounded(value)) }
                        }
                        text x=(ACROSS[1] + 24.0) y=(UP[1] + 20.0 * f64::from(row) + 4.0) text-anchor="start" { (plain(&line.name)) }
                    }
                }
            }
        }
    }
}

/// Whole powers of ten, between two places in the picture.
struct Axis {
    powers: [i32; 2],
    ends: [f64; 2],
}

impl Axis {
    fn around(values: impl Iterator<Item = f64> + Clone, ends: [f64; 2]) -> Self {
        let low = values.clone().fold(f64::MAX, f64::min).log10().floor() as i32;
        Self { powers: [low, (values.fold(0.0, f64::max).log10().ceil() as i32).max(low + 1)], ends }
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        // Unlike 0.1 cubed, a quotient is the number that prints as 0.001.
        (self.powers[0]..=self.powers[1]).map(|power| 10f64.powi(power.max(0)) / 10f64.powi(-power.min(0)))
    }

    fn place(&self, value: f64) -> f64 {
        let [low, high] = self.powers.map(f64::from);
        let place = self.ends[0] + (self.ends[1] - self.ends[0]) * (value.log10() - low) / (high - low);
        (place * 10.0).round() / 10.0
    }
}

/// To two figures, or to a whole number.
fn rounded(value: f64) -> String {
    format!("{value:.*}", (1.0 - value.log10().floor()).max(0.0) as usize)
}
