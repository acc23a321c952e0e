//! Times the CPU queries on one core, each beside a linear scan: `cargo bench --bench queries [-- SPONZA.glb]`.

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fastrand::Rng;
use lucerna::glam::{DVec3, Vec3};
use lucerna::import::{ImportOptions, load};
use lucerna::query::{Filter, Probe, SceneIndex};
use lucerna::scene::{Aabb, Light, NodeId, Placement, Scene, Spot, Transform};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const LIGHT_COUNTS: [usize; 2] = [100_000, 1_000_000];
const IN_RANGE: f64 = 20.0;
const RANGE: f32 = 3.0;
/// Every fourth light is a spot of this whole angle, in degrees.
const SPOT_ANGLE: f32 = 90.0;
/// The inside of Sponza, where the probes are.
const ATRIUM: Aabb = Aabb { min: DVec3::new(-14.0, 0.2, -6.5), max: DVec3::new(13.0, 11.0, 5.7) };
const ROUNDS: usize = 15;
const POINTS_A_ROUND: usize = 4000;

/// A scene in a cube of lights, whose size keeps their density the same at any count.
struct World {
    scene: Scene,
    index: SceneIndex,
    lights: Vec<NodeId>,
    /// What a linear scan walks: the shapes in one array, the best case for it.
    shapes: Vec<(NodeId, Placement)>,
    /// Where the full density of light is.
    inside: Aabb,
}

fn main() -> Outcome {
    let given = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).map(PathBuf::from);
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/assets/scenes/sponza.glb");
    let sponza = given.or_else(|| beside.exists().then_some(beside));
    let rng = &mut Rng::with_seed(1);
    let mut worlds = Vec::new();
    for count in LIGHT_COUNTS {
        let scene = match &sponza {
            Some(path) => load(path, &ImportOptions::default())?.scene,
            None => Scene::new(),
        };
        worlds.push(World::new(scene, count, rng)?);
    }
    println!("{:<44}{:>12}{:>12}{:>8}", "lights", LIGHT_COUNTS[0], LIGHT_COUNTS[1], "ratio");
    time_nearest(&mut worlds, rng)?;
    match sponza {
        Some(_) => time_probes(&mut worlds, rng)?,
        None => println!("The probe is skipped: give the path of Sponza."),
    }
    time_updates(&mut worlds, rng)
}

fn time_nearest(worlds: &mut [World], rng: &mut Rng) -> Outcome {
    let nearest = |world: &World, point| {
        Ok(world.index.queries(&world.scene)?.lights_near(point, 0.0, !0, &Filter::default())?.len())
    };
    compare("lights in range", worlds, |world| Ok(sample(world, world.inside, 500, rng, nearest)?.1))?;
    compare("nearest lights, anywhere (µs)", worlds, |world| {
        Ok(sample(world, world.inside, POINTS_A_ROUND, rng, nearest)?.0)
    })?;
    compare("nearest lights, in one building (µs)", worlds, |world| {
        Ok(sample(world, ATRIUM, POINTS_A_ROUND, rng, nearest)?.0)
    })?;
    let scan = |world: &World, point| Ok(black_box(world.scan(point)).len());
    compare("  linear scan (µs)", worlds, |world| Ok(sample(world, world.inside, 3, rng, scan)?.0))
}

fn time_probes(worlds: &mut [World], rng: &mut Rng) -> Outcome {
    let read = |world: &World, point| world.index.queries(&world.scene)?.probe(point, &Probe::default());
    let occluded = |world: &World, point| Ok(read(world, point)?.lights.iter().filter(|share| share.occluded).count());
    let probe = |world: &World, point| Ok(black_box(read(world, point)?).lights.len());
    compare("lights that a probe traces", worlds, |world| Ok(sample(world, ATRIUM, 200, rng, probe)?.1))?;
    compare("of which occluded", worlds, |world| Ok(sample(world, ATRIUM, 200, rng, occluded)?.1))?;
    compare("probe in Sponza (µs)", worlds, |world| Ok(sample(world, ATRIUM, POINTS_A_ROUND, rng, probe)?.0))?;
    // The scan only finds the lights. Their lines of sight still go through the trees.
    let scan = |world: &World, point| {
        let queries = world.index.queries(&world.scene)?;
        let lit = |(_, light)| Ok(usize::from(queries.is_lit_by(point, light, &Probe::default())?));
        world.scan(point).into_iter().map(lit).sum()
    };
    compare("  linear scan (µs)", worlds, |world| Ok(sample(world, ATRIUM, 3, rng, scan)?.0))
}

fn time_updates(worlds: &mut [World], rng: &mut Rng) -> Outcome {
    for percent in [1, 100] {
        compare(&format!("update, {percent}% of the lights moved (ms)"), worlds, |world| {
            let mut moves = Vec::new();
            for &light in world.lights.iter().step_by(100 / percent) {
                let step = random_point(Aabb::around(DVec3::ZERO, DVec3::splat(0.1)), rng);
                moves.push((light, world.scene.transform(light)?.translation + step));
            }
            world.scene.set_translations(&moves)?;
            Ok(seconds(|| _ = world.index.update(&world.scene)) * 1e3)
        })?;
    }
    let first: Vec<f64> =
        worlds.iter().map(|world| seconds(|| _ = SceneIndex::new().update(&world.scene)) * 1e3).collect();
    print_row("first update, with triangle trees (ms)", &first);
    Ok(())
}

impl World {
    fn new(mut scene: Scene, count: usize, rng: &mut Rng) -> Outcome<Self> {
        let range = f64::from(RANGE);
        let spot_share = (1.0 - f64::from(SPOT_ANGLE / 2.0).to_radians().cos()) / 2.0;
        let lit_volume = 4.0 / 3.0 * std::f64::consts::PI * range.powi(3) * (0.75 + 0.25 * spot_share);
        let extent = DVec3::splat((count as f64 * lit_volume / IN_RANGE).cbrt() / 2.0);
        let (mut lights, mut shapes) = (Vec::new(), Vec::new());
        for i in 0..count {
            let direction = random_point(Aabb::around(DVec3::ZERO, DVec3::ONE), rng).as_vec3();
            let place =
                Transform::from_translation(random_point(Aabb::around(DVec3::ZERO, extent), rng)).facing(direction);
            let light = match i % 4 {
                0 => Light::spot(Vec3::ONE, 10.0, RANGE, Spot::degrees(SPOT_ANGLE / 2.0, SPOT_ANGLE)),
                _ => Light::point(Vec3::ONE, 10.0, RANGE),
            };
            lights.push(scene.add_light(None, place, light)?);
            shapes.push((lights[i], scene.placement(lights[i])?));
        }
        let mut index = SceneIndex::new();
        index.update(&scene);
        Ok(Self { scene, index, lights, shapes, inside: Aabb::around(DVec3::ZERO, extent - range) })
    }

    /// Tests every light, and sorts those in range.
    fn scan(&self, point: DVec3) -> Vec<(f64, NodeId)> {
        let near = |shape: &Placement| shape.position.distance_squared(point) <= f64::from(shape.range).powi(2);
        let in_range = self.shapes.iter().filter(|(_, shape)| near(shape) && shape.touches_sphere(point, 0.0));
        let mut found: Vec<_> = in_range.map(|(light, shape)| (shape.distance(point), *light)).collect();
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        found
    }
}

/// The mean microseconds, and the mean result, of `query` at new random points.
fn sample(
    world: &World,
    within: Aabb,
    count: usize,
    rng: &mut Rng,
    query: impl Fn(&World, DVec3) -> Outcome<usize>,
) -> Outcome<(f64, f64)> {
    let points: Vec<DVec3> = (0..count).map(|_| random_point(within, rng)).collect();
    let start = Instant::now();
    let sum = points.into_iter().map(|point| query(world, point)).sum::<Outcome<usize>>()?;
    Ok((start.elapsed().as_secs_f64() * 1e6 / count as f64, sum as f64 / count as f64))
}

/// Prints each world's median over the rounds.
fn compare(name: &str, worlds: &mut [World], mut round: impl FnMut(&mut World) -> Outcome<f64>) -> Outcome {
    let mut medians = Vec::new();
    for world in worlds {
        let mut values = (0..ROUNDS).map(|_| round(world)).collect::<Outcome<Vec<f64>>>()?;
        values.sort_by(f64::total_cmp);
        medians.push(values[ROUNDS / 2]);
    }
    print_row(name, &medians);
    Ok(())
}

fn print_row(name: &str, values: &[f64]) {
    println!("{name:<44}{:>12.2}{:>12.2}{:>8.2}", values[0], values[1], values[1] / values[0]);
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn random_point(within: Aabb, rng: &mut Rng) -> DVec3 {
    within.min + DVec3::new(rng.f64(), rng.f64(), rng.f64()) * (within.max - within.min)
}
