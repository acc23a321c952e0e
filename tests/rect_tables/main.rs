//! The committed table of linearly transformed cosines, against numerical integration of the two specular lobes.

mod integration;
#[path = "../../renderer/passes/ltc_layout.rs"]
mod ltc_layout;
mod table;

use integration::{Highlight, integrate};
use ltc_layout::{LTC_LAYERS, LTC_SIZE};
use table::{Cosine, TABLE};

/// Every lobe, from head-on to grazing, at places between the table's texels.
fn cases() -> impl Iterator<Item = (Highlight, f64)> {
    let physical = [0.045, 0.11, 0.2, 0.37, 0.62, 1.0]
        .into_iter()
        .flat_map(|roughness| [1.0, 0.04].map(|f0| Highlight::Physical { roughness, f0 }));
    let classic = [0.01, 1.0, 7.0, 32.0, 256.0, 5000.0].map(|shininess| Highlight::Classic { shininess });
    physical.chain(classic).flat_map(|lobe| [1.0, 0.93, 0.7, 0.4, 0.15, 0.05].map(|n_dot_v| (lobe, n_dot_v)))
}

#[test]
fn the_table_fills_its_layout_with_usable_numbers() {
    assert_eq!(TABLE.len() as u32, LTC_SIZE * LTC_SIZE * LTC_LAYERS * 8);
    for index in 0..TABLE.len() / 8 {
        let texel = table::texel(index);
        assert!(texel.is_finite() && texel.y.min(texel.z).min(texel.w) > 0.01, "texel {index} is {texel}");
    }
}

#[test]
fn albedos_match_the_integral_of_the_lobe() {
    for (lobe, n_dot_v) in cases() {
        let expected = integrate(lobe, n_dot_v, |_, value| value);
        let albedo = Cosine::look_up(lobe, n_dot_v).albedo;
        assert!((albedo / expected - 1.0).abs() < 0.02, "{lobe:?} at N.V {n_dot_v}: {albedo}, not {expected}");
    }
}

#[test]
fn a_rect_over_the_core_of_the_lobe_gets_its_energy() {
    for (lobe, n_dot_v) in cases() {
        let cosine = Cosine::look_up(lobe, n_dot_v);
        let in_rect = |light| cosine.transform(light).truncate().abs().max_element() < 2.0 * light.z;
        let expected = integrate(lobe, n_dot_v, |light, value| if in_rect(light) { value } else { 0.0 });
        // The form factor of a square of half side 2, at a height of 1.
        let side = 2.0 / 5.0_f64.sqrt();
        let fitted = cosine.albedo * 4.0 / std::f64::consts::PI * side * side.atan();
        assert!((fitted / expected - 1.0).abs() < 0.17, "{lobe:?} at N.V {n_dot_v}: {fitted}, not {expected}");
    }
}

#[test]
fn each_cosine_lies_where_its_lobe_does() {
    for (lobe, n_dot_v) in cases() {
        let cosine = Cosine::look_up(lobe, n_dot_v);
        let shared = integrate(lobe, n_dot_v, |light, value| value.min(cosine.value(light)));
        let overlap = shared / cosine.albedo;
        // A cosine has GGX's tails, but not Blinn-Phong's, and a grazing lobe is lopsided.
        let least = if matches!(lobe, Highlight::Physical { .. }) && n_dot_v > 0.5 { 0.85 } else { 0.65 };
        assert!(overlap > least, "{lobe:?} at N.V {n_dot_v}: only {overlap} of the energy is in common");
    }
}
