//! `lucerna probe`: the illuminance at points of a scene, measured on the CPU.

use std::io::Write;

use anyhow::{Context, Result, bail};
use lucerna::glam::DVec3;
use lucerna::import::SceneFile;
use lucerna::query::{Filter, Probe, Reading, SceneIndex};
use lucerna::scene::{NodeId, Perspective, Scene};
use serde::Serialize;

#[derive(clap::Args)]
pub struct ProbeArgs {
    /// Where to measure. Repeat it for several points
    #[arg(long, value_name = "X,Y,Z", required = true, allow_hyphen_values = true, value_parser = parse_point)]
    at: Vec<DVec3>,
    /// Leave out lights that are farther away than this [default: no limit]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = parse_radius)]
    radius: Option<f64>,
    /// A node whose subtree does not block light
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Count only the lights that may light this node, by light masks and scopes
    #[arg(long, value_name = "NAME")]
    lit_as: Option<String>,
    /// Only objects whose query flags share a bit with this block light; decimal or 0x hexadecimal [default: all bits]
    #[arg(long, value_name = "BITS", value_parser = parse_mask)]
    mask: Option<u32>,
    /// Apply the exclusion bits of this perspective, such as direct.primary [default: none apply]
    #[arg(long, value_name = "P")]
    perspective: Option<Perspective>,
    /// Count directional lights too
    #[arg(long)]
    sun: bool,
    /// Count ambient lights too
    #[arg(long)]
    ambient: bool,
    /// Print a line of JSON for each point
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    total: f64,
    lights: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: Option<&'a str>,
    illuminance: f64,
    distance: f64,
    occluded: bool,
}

pub fn run(file: &SceneFile, args: &ProbeArgs, out: &mut impl Write) -> Result<()> {
    let scene = &file.scene;
    let named = |name: &Option<String>| name.as_deref().map(|name| only_node(scene, name)).transpose();
    let probe = Probe {
        radius: args.radius.unwrap_or(f64::INFINITY),
        owner: named(&args.owner)?,
        lit_as: named(&args.lit_as)?,
        filter: Filter {
            query_mask: args.mask.unwrap_or(u32::MAX),
            perspective: args.perspective,
            ..Filter::default()
        },
        sun: args.sun,
        ambient: args.ambient,
        ..Probe::default()
    };
    let readings = SceneIndex::new().update(scene).probe_each(&args.at, &probe)?;
    for (point, reading) in args.at.iter().zip(&readings) {
        let report = report(scene, reading);
        if args.json {
            writeln!(out, "{}", serde_json::to_string(&report)?)?;
            continue;
        }
        writeln!(out, "{:.4} lux at {},{},{}", report.total, point.x, point.y, point.z)?;
        for Row { name, illuminance, distance, occluded } in report.lights {
            let share = if occluded { "occluded".into() } else { format!("{illuminance:.4} lux") };
            writeln!(out, "{share:>18} {distance:>10.3} m  {}", name.unwrap_or("(unnamed)").escape_debug())?;
        }
    }
    Ok(())
}

fn report<'a>(scene: &'a Scene, reading: &Reading) -> Report<'a> {
    let rows = reading.lights.iter().map(|share| Row {
        name: scene.name(share.light),
        illuminance: share.illuminance,
        distance: share.distance,
        occluded: share.occluded,
    });
    Report { total: reading.total, lights: rows.collect() }
}

fn only_node(scene: &Scene, name: &str) -> Result<NodeId> {
    let mut named = scene.nodes().filter(|&node| scene.name(node) == Some(name));
    let node = named.next().with_context(|| format!("the scene has no node named {name:?}"))?;
    if named.next().is_some() {
        bail!("the scene has several nodes named {name:?}");
    }
    Ok(node)
}

pub fn parse_point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point.filter(|point| point.is_finite()).ok_or("expected three numbers, such as -2,0.1,1")
}

fn parse_radius(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&radius| radius >= 0.0).ok_or("expected a number, 0 or more")
}

fn parse_mask(text: &str) -> Result<u32, std::num::ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
}
