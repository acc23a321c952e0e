//! Reads and writes IES photometric files (LM-63, 1986 to 2019).

use std::fmt::Write;

use super::error::{Fault, Result, ensure, quote, refuse, within};
use crate::scene::LightProfile;

/// Far more than a table with steps of a quarter of a degree takes.
const MOST_BYTES: u64 = 32 << 20;

pub(super) fn check_length(bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, "its {bytes} bytes are past the limit of {} MiB for an IES file", MOST_BYTES >> 20);
    Ok(())
}

pub(super) fn parse(bytes: &[u8]) -> Result<LightProfile> {
    puffin::profile_function!();
    check_length(bytes.len() as u64)?;
    let text = narrowed(bytes);
    let (head, tilt, body) = split_at_tilt(&text)?;
    // DOS ends a text with a Ctrl-Z.
    let words = body.split(|&byte| byte.is_ascii_whitespace() || b",\x1A".contains(&byte));
    let mut numbers = Numbers { words: words.filter(|word| !word.is_empty()), most: body.len() };
    if tilt.eq_ignore_ascii_case(b"INCLUDE") {
        // How the lamp's output changes when it is mounted aslant. The table is for the way that it was measured.
        numbers.one("lamp geometry")?;
        let pairs = numbers.count("number of tilt angles")?;
        numbers.list("tilt angles and factors", 2 * pairs)?;
    } else if !tilt.eq_ignore_ascii_case(b"NONE") {
        refuse!("its TILT names the file {}; only NONE and INCLUDE are read", quoted(tilt));
    }
    numbers.list("lamp count and lumens", 2)?;
    let multiplier = numbers.one("candela multiplier")?;
    let vertical = numbers.count("number of vertical angles")?;
    let horizontal = numbers.count("number of horizontal angles")?;
    match numbers.one("photometric type")? {
        1.0 => {}
        2.0 => refuse!("its photometry is of type B, and only type C is read"),
        3.0 => refuse!("its photometry is of type A, and only type C is read"),
        other => refuse!("its photometric type is {other}, where type C has 1"),
    }
    numbers.list("units and dimensions", 4)?;
    let (ballast, second) = (numbers.one("ballast factor")?, numbers.one("ballast-lamp factor")?);
    numbers.one("input watts")?;
    // From 1995 on the second factor is unused, and 2019 says there how the file was made.
    let first_line = head.trim_ascii_start().split(is_line_end).next().unwrap_or_default();
    let is_recent = [b"63-1995", b"63-2002", b"63-2019"].iter().any(|year| first_line.windows(7).any(|it| it == *year));
    let factors = [multiplier, ballast, if is_recent { 1.0 } else { second }];
    ensure!(multiplier > 0.0, "its candela multiplier must be more than 0");
    // Some programs write 0 for a ballast that there is none of.
    let scale: f32 = factors.iter().filter(|&&factor| factor != 0.0).product();

    let angles = [numbers.list("vertical angles", vertical)?, numbers.list("horizontal angles", horizontal)?];
    let mut candela = numbers.list("candela values", vertical.saturating_mul(horizontal))?;
    // Noise in a measurement can be just under 0.
    candela.iter_mut().for_each(|value| *value = value.max(0.0) * scale);
    Ok(LightProfile::new(&angles[0], &angles[1], &candela)?)
}

/// A file that parses as this profile.
pub(super) fn write(profile: &LightProfile) -> String {
    let ([rows, planes], [first, last]) = (profile.size, profile.vertical);
    let vertical = (0..rows).map(|row| (first + (last - first) * row as f32 / (rows - 1) as f32).min(last));
    let horizontal = (0..=planes).map(|plane| 360.0 * plane as f32 / planes as f32);
    // The plane at 360° is the first again.
    let values = profile.values.iter().chain(&profile.values[..rows as usize]).copied();
    let (peak, planes) = (profile.peak_candela(), planes + 1);
    let mut text = format!("IESNA:LM-63-2002\r\nTILT=NONE\r\n1 -1 {peak:e} {rows} {planes} 1 2 0 0 0\r\n1 1 0");
    for (index, number) in vertical.chain(horizontal).chain(values).enumerate() {
        let separator = if index % 8 == 0 { "\r\n" } else { " " };
        write!(text, "{separator}{number:?}").expect("a string takes any text");
    }
    text + "\r\n"
}

/// One byte for each character, without a byte-order mark. All that matters is ASCII, so the rest may come out wrong.
fn narrowed(bytes: &[u8]) -> Vec<u8> {
    let narrow = |wide: &[u8], unit: fn([u8; 2]) -> u16| {
        wide.as_chunks().0.iter().map(|&pair| u8::try_from(unit(pair)).unwrap_or(b'?')).collect()
    };
    match bytes {
        [0xFF, 0xFE, wide @ ..] => narrow(wide, u16::from_le_bytes),
        [0xFE, 0xFF, wide @ ..] => narrow(wide, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, text @ ..] | text => text.into(),
    }
}

fn is_line_end(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// What precedes the line `TILT=`, that line's value, and what follows it.
fn split_at_tilt(text: &[u8]) -> Result<(&[u8], &[u8], &[u8])> {
    let mut start = 0;
    for line in text.split_inclusive(is_line_end) {
        if let Some((word, rest)) = line.trim_ascii_start().split_at_checked(4)
            && word.eq_ignore_ascii_case(b"TILT")
            && let Some(value) = rest.trim_ascii_start().strip_prefix(b"=")
        {
            return Ok((&text[..start], value.trim_ascii(), &text[start + line.len()..]));
        }
        start += line.len();
    }
    refuse!("not an IES (LM-63) file: no line starts with TILT=")
}

fn quoted(word: &[u8]) -> String {
    quote(&String::from_utf8_lossy(word))
}

struct Numbers<Words> {
    words: Words,
    /// The text has no more numbers than this.
    most: usize,
}

impl<'a, Words: Iterator<Item = &'a [u8]>> Numbers<Words> {
    fn one(&mut self, what: &str) -> Result<f32> {
        Ok(self.list(what, 1)?[0])
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        let count = self.one(what)?;
        ensure!(count >= 0.0 && count.fract() == 0.0, "its {what} is {count}, which is not a count");
        ensure!(count <= self.most as f32, "its {what} is {count}, more than the file can hold");
        Ok(count as usize)
    }

    /// Memory follows the numbers that are there, not the count that is claimed.
    fn list(&mut self, what: &str, count: usize) -> Result<Vec<f32>> {
        let parse = |word: &[u8]| {
            let number = str::from_utf8(word).ok().and_then(|word| word.parse().ok()).filter(|it: &f32| it.is_finite());
            number.ok_or_else(|| Fault::new(format_args!("expected a number, found {}", quoted(word))))
        };
        within(what, || {
            let list = self.words.by_ref().take(count).map(parse).collect::<Result<Vec<_>>>()?;
            ensure!(list.len() == count, "the file is cut short: it has {} of {count}", list.len());
            Ok(list)
        })
    }
}
