//! Judging pictures. A failure saves both pictures, and a map of the wrong pixels, under `target/tmp`.

use std::ops::Range;
use std::path::Path;

use lucerna::glam::{DVec2, DVec3, Vec3, dvec2};
use lucerna::host::Image;

use super::{Picture, Reference, encode_srgb};

/// A pixel whose centre is this near to an edge may go either way: devices round vertices and texel weights.
const SAMPLE_SLACK: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    /// Right, and nearly black.
    Dark,
    /// Right, and bright enough for that to mean something.
    Lit,
    /// Right, and would be wrong without its shadow.
    Shadowed,
    /// Not the value at its centre, but within what an edge nearby allows.
    Edge,
    Wrong,
}

/// What a picture that matched the reference held.
pub struct Agreement {
    case: String,
    verdicts: Image<Verdict>,
}

impl Agreement {
    /// The number of pixels that are right only because of a shadow.
    pub fn shadowed(&self) -> usize {
        self.shadowed_in(0..self.verdicts.size[0])
    }

    /// The same, within some columns.
    pub fn shadowed_in(&self, columns: Range<u32>) -> usize {
        let pixels = self.verdicts.pixels.iter().zip((0..self.verdicts.size[0]).cycle());
        pixels.filter(|&(&verdict, x)| verdict == Verdict::Shadowed && columns.contains(&x)).count()
    }

    /// Requires at least so many such pixels.
    #[track_caller]
    pub fn assert_shadowed(&self, least: usize) {
        assert!(self.shadowed() >= least, "{}: {} pixels are in shadow, not {least}", self.case, self.shadowed());
    }
}

impl Reference<'_> {
    /// Requires every pixel away from edges to be within 2% + 0.002 of the light model.
    ///
    /// It also fails if over a quarter of the pixels are at edges, or under a fiftieth are lit.
    #[track_caller]
    pub fn assert_matches(&self, case: &str, picture: &Picture) -> Agreement {
        assert_eq!(picture.size, self.view.size, "{case}");
        let mut actual = picture.pixels.iter();
        let verdicts = image_of(picture.size, |pixel| self.judge(pixel, actual.next().unwrap().as_dvec3()));
        let share = |wanted| count(&verdicts, |verdict| verdict == wanted) as f64 / picture.pixels.len() as f64;
        let (edges, lit) = (share(Verdict::Edge), share(Verdict::Lit) + share(Verdict::Shadowed));
        let wrong: Vec<bool> = verdicts.pixels.iter().map(|&verdict| verdict == Verdict::Wrong).collect();
        if wrong.contains(&true) || edges > 0.25 || lit < 0.02 {
            let summary = format!("{:.1}% at edges, {:.1}% lit", edges * 100.0, lit * 100.0);
            fail(case, &summary, picture, &self.picture(), &wrong);
        }
        Agreement { case: case.into(), verdicts }
    }

    fn judge(&self, pixel: DVec2, actual: DVec3) -> Verdict {
        let slack = |expected: DVec3| expected * 0.02 + 0.002;
        let lies_in =
            |low: DVec3, high: DVec3| (actual.cmpge(low - slack(low)) & actual.cmple(high + slack(high))).all();
        let [expected, unshadowed] = self.radiance(pixel);
        if lies_in(expected, expected) {
            let is_shadowed = (unshadowed - expected).abs().cmpgt(5.0 * slack(unshadowed)).any();
            let unshadowed_verdict = if expected.max_element() > 0.02 { Verdict::Lit } else { Verdict::Dark };
            return if is_shadowed { Verdict::Shadowed } else { unshadowed_verdict };
        }
        let (mut low, mut high) = (expected, expected);
        let steps = [0.0, 1.0, -1.0, 0.3, -0.3];
        let mut offsets = steps.into_iter().flat_map(|y| steps.map(|x| dvec2(x, y)));
        let is_excused = offsets.any(|offset| {
            let beside = pixel + offset * SAMPLE_SLACK;
            let [least, most] = self.radiance_bounds(beside);
            (low, high) = (low.min(least), high.max(most));
            lies_in(low, high) || (actual.is_finite() && self.node_at(beside) != self.node_at(pixel))
        });
        if is_excused { Verdict::Edge } else { Verdict::Wrong }
    }
}

/// Requires two pictures that are not black to differ by no more than the order of their sums can explain.
#[track_caller]
pub fn assert_same(case: &str, actual: &Picture, expected: &Picture) {
    assert_close(case, actual, expected, 1e-4, 0);
}

/// Requires all but `spared` pixels to be within `tolerance`, as a share of the expected value or of 1 if that is more.
#[track_caller]
pub fn assert_close(case: &str, actual: &Picture, expected: &Picture, tolerance: f32, spared: usize) {
    assert_eq!(actual.size, expected.size, "{case}");
    let wrong = differences(actual, expected, tolerance);
    let is_black = count(expected, |pixel| pixel.max_element() > 0.02) == 0;
    if is_black || wrong.iter().filter(|&&wrong| wrong).count() > spared {
        fail(case, if is_black { "nothing is lit" } else { "the pictures differ" }, actual, expected, &wrong);
    }
}

/// The number of pixels that differ plainly.
pub fn differing(a: &Picture, b: &Picture) -> usize {
    differences(a, b, 0.02).into_iter().filter(|&differs| differs).count()
}

/// The number of pixels that pass a test.
pub fn count<T: Copy>(image: &Image<T>, test: impl Fn(T) -> bool) -> usize {
    image.pixels.iter().filter(|&&pixel| test(pixel)).count()
}

/// The sum of all pixels.
pub fn energy(picture: &Picture) -> DVec3 {
    picture.pixels.iter().map(|pixel| pixel.as_dvec3()).sum()
}

/// An image from a function of each pixel's centre.
pub fn image_of<T>(size: [u32; 2], value: impl FnMut(DVec2) -> T) -> Image<T> {
    let centers = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| dvec2(x.into(), y.into()) + 0.5));
    Image { size, pixels: centers.map(value).collect() }
}

fn differences(actual: &Picture, expected: &Picture, tolerance: f32) -> Vec<bool> {
    let is_close = |a: Vec3, b: Vec3| (a - b).abs().cmple(b.max(Vec3::ONE) * tolerance).all();
    actual.pixels.iter().zip(&expected.pixels).map(|(&a, &b)| !is_close(a, b)).collect()
}

#[track_caller]
fn fail(case: &str, summary: &str, actual: &Picture, expected: &Picture, wrong: &[bool]) -> ! {
    let [width, height] = actual.size;
    let test = std::thread::current().name().unwrap_or("picture").replace("::", "-");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test).with_extension("png");
    let marked = expected.pixels.iter().zip(wrong).map(|(&pixel, &wrong)| if wrong { Vec3::X } else { pixel * 0.1 });
    let stacked = actual.pixels.iter().chain(&expected.pixels).copied().chain(marked);
    let bytes = stacked.flat_map(|pixel| pixel.to_array().map(|value| (encode_srgb(value.into()) * 255.0) as u8));
    image::save_buffer(&path, &bytes.collect::<Vec<_>>(), width, 3 * height, image::ColorType::Rgb8).unwrap();

    let places: Vec<usize> = (0..wrong.len()).filter(|&i| wrong[i]).collect();
    let examples = places.iter().step_by(places.len().div_ceil(4).max(1)).map(|&i| {
        let (x, y) = (i as u32 % width, i as u32 / width);
        format!("  ({x}, {y}) is {:.4}, not {:.4}\n", actual.pixels[i], expected.pixels[i])
    });
    panic!(
        "{case}: {} of {} pixels are wrong; {summary}\n{}rendered, expected and wrong pixels: {}",
        places.len(),
        wrong.len(),
        examples.collect::<String>(),
        path.display()
    );
}
