//! IES files, as the standard has them and as they come.

use lucerna::import::load_ies;

use crate::prelude::*;

/// Three vertical angles, and two horizontal ones for the symmetry of quadrants.
pub const CLEAN: &str = "IESNA:LM-63-2002\n[MANUFAC] Test\nTILT=NONE\n1 1000 2 3 2 1 2 0 0 0\n0.5 1 20\n0 45 90\n0 90\n\
                         100 80 10\n100 40 0\n";

fn parse(bytes: impl AsRef<[u8]>) -> Result<LightProfile, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("LAMP.IES");
    std::fs::write(&path, bytes).unwrap();
    load_ies(&path).map_err(|error| {
        let message = error.to_string();
        assert!(
            message.contains("LAMP.IES: ") && !message.contains(char::is_control) && message.len() < 900,
            "{message}"
        );
        message
    })
}

fn candela(profile: &LightProfile, vertical: f64, horizontal: f64) -> f64 {
    profile.at(vertical.to_radians(), horizontal.to_radians()) * f64::from(profile.peak_candela())
}

#[test]
fn every_symmetry_goes_all_the_way_round() {
    // The planes hold 10, 20, 40 and 80 candela. Expected are those at 0°, 45° and so on.
    for (angles, expected) in [
        ("0", [10.0; 8]),
        ("0 90", [10.0, 15.0, 20.0, 15.0, 10.0, 15.0, 20.0, 15.0]),
        ("0 45 180", [10.0, 20.0, 26.667, 33.333, 40.0, 33.333, 26.667, 20.0]),
        ("90 180 270", [20.0, 15.0, 10.0, 15.0, 20.0, 30.0, 40.0, 30.0]),
        ("90 270", [15.0, 12.5, 10.0, 12.5, 15.0, 17.5, 20.0, 17.5]),
        ("0 90 180 270", [10.0, 15.0, 20.0, 30.0, 40.0, 60.0, 80.0, 45.0]),
        ("0 90 270 360", [10.0, 15.0, 20.0, 25.0, 30.0, 35.0, 40.0, 25.0]),
    ] {
        let count = angles.split(' ').count();
        let values =
            ["10 10", "20 20", "40 40", if angles.ends_with("360") { "10 10" } else { "80 80" }][..count].join("\n");
        let profile = parse(format!("TILT=NONE\n1 -1 1 2 {count} 1 2 0 0 0 1 1 0\n0 180\n{angles}\n{values}")).unwrap();
        for (expected, step) in expected.into_iter().zip(0..) {
            let actual = candela(&profile, 70.0, 45.0 * f64::from(step));
            assert!((actual - expected).abs() < 0.01, "{angles}: {actual} at step {step}");
        }
    }
}

#[test]
fn values_are_scaled_and_end_with_their_angles() {
    let down = parse(CLEAN).unwrap();
    let up = parse(CLEAN.replace("0 45 90\n", "90 97.3 180\n")).unwrap();
    for (profile, vertical, expected) in [
        (&down, 22.5, 90.0),
        (&down, 90.0, 10.0),
        (&down, 90.1, 0.0),
        (&up, 89.9, 0.0),
        (&up, 138.65, 45.0),
        (&up, 180.0, 10.0),
    ] {
        assert!((candela(profile, vertical, 0.0) - expected).abs() < 0.01, "at {vertical}°");
    }
    // The second factor counted until 1991.
    for (head, peak) in [
        ("a lamp", 110.0),
        ("IESNA91", 110.0),
        ("IESNA:LM-63-1995", 100.0),
        ("IESNA:LM-63-2002", 100.0),
        ("IES:LM-63-2019", 100.0),
    ] {
        let profile = parse(CLEAN.replace("IESNA:LM-63-2002", head).replace("0.5 1 20", "0.5 1.10000 20")).unwrap();
        assert!((profile.peak_candela() - peak).abs() < 0.01, "{head}");
    }
}

#[test]
fn other_ways_to_write_it_give_the_same() {
    let windows = CLEAN.replace('\n', "\r\n");
    let (head, numbers) = windows.split_once("NONE").unwrap();
    let forms: [Vec<u8>; 8] = [
        format!("\u{FEFF}{windows}\x1A").into(),
        [b"IESNA:LM-63-2002\r\n[LUMINAIRE] 30\xB0 Gro\xDF, TILT=x \xA9\r\nTILT=NONE", numbers.as_bytes()].concat(),
        format!("{head}NONE{}", numbers.replace(' ', ", ")).into(),
        format!("\u{FEFF}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace("TILT=NONE", " Tilt = none ").replace("100 80", "+1.0E2\t80.").into(),
        CLEAN.replace("NONE", "INCLUDE\n1\n3\n0 45 90\n1 0.95 0.9").into(),
        CLEAN.replace("40 0\n", "40 -0.01\nEND\n").into(),
    ];
    for form in forms {
        assert_eq!(parse(&form), parse(CLEAN), "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn a_bad_one_names_its_item_and_cause() {
    for (good, bad, words) in [
        ("TILT=NONE", "", "no line starts with TILT="),
        ("NONE", "lamp.tlt", "names the file \"lamp.tlt\""),
        ("3 2 1", "3 2 2", "type B"),
        ("3 2 1", "3 2 3", "type A"),
        ("2 3 2", "2 4000000000 4000000000", "number of vertical angles is 4000000000, more than the file can hold"),
        ("2 3 2", "2 3 -2", "not a count"),
        ("2 3 2", "0 3 2", "multiplier must be more than 0"),
        ("NONE", "INCLUDE\n1 1e30", "number of tilt angles"),
        ("40 0\n", "", "candela values: the file is cut short: it has 4 of 6"),
        ("80", "NaN", "candela values: expected a number, found \"NaN\""),
        ("80", "1e38", "intensity must be"),
        ("0 45 90", "0 90 45", "vertical angles must be"),
        ("\n0 90\n", "\n0 60\n", "horizontal angles must be"),
        ("100 80 10\n100 40", "0 0 0 0 0", "more than 0 in some direction"),
    ] {
        let message = parse(CLEAN.replacen(good, bad, 1)).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
    assert!(parse("version https://git-lfs.github.com/spec/v1\n").unwrap_err().contains("Git LFS"));
}

#[test]
fn no_change_makes_it_panic_or_gives_a_factor_out_of_range() {
    const WORDS: [&str; 14] =
        ["0", "1", "2", "-1", "90", "180", "270", "360", "1e-30", "89.99999", "1e38", "inf", "", "\u{0}é"];
    let (mut random, mut parsed) = (Rng::with_seed(63), 0);
    let sources = [CLEAN.into(), CLEAN.replace("NONE", "INCLUDE\n1 2 0 90 1 1").replace("\n0 90\n", "\n90 270\n")];
    for _ in 0..3000 {
        let mut words = Vec::from_iter(sources[random.usize(..2)].replace('\n', " \n ").split(' ').map(String::from));
        for _ in 0..random.usize(1..4) {
            let (at, word) = (random.usize(..words.len()), WORDS[random.usize(..WORDS.len())].into());
            if random.u8(..4) == 0 { words.insert(at, word) } else { words[at] = word }
        }
        let mut bytes = words.join(" ").into_bytes();
        let at = random.usize(..bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => bytes[at] = random.u8(..),
            _ => {}
        }
        let Ok(profile) = parse(&bytes) else { continue };
        parsed += 1;
        let factor = profile.at(PI * random.f64(), 2.0 * TAU * random.f64() - TAU);
        assert!((0.0..=1.0 + 1e-9).contains(&factor), "{}", String::from_utf8_lossy(&bytes));
    }
    assert!(parsed > 300, "{parsed}");
}
