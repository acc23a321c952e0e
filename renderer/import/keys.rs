//! Reads `extras.lucerna` against tables of keys, with values in the forms that people and Blender write.

use glam::Vec3;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::document::Extras;
use super::error::{Fault, Result, quote, refuse, shorten, within};

/// A key's name, and how its value is stored in a `T`.
pub(super) type Key<T> = (&'static str, fn(&mut T, &Value) -> Result<()>);

/// The contents of one `extras.lucerna`.
#[derive(Default)]
pub(super) struct Keys(Map<String, Value>);

impl Keys {
    pub fn read(extras: Extras) -> Result<Self> {
        #[derive(Deserialize)]
        struct Ours {
            lucerna: Option<Value>,
        }
        // Extras may be any JSON, and other tools' are left alone.
        let Some(text) = extras.map(|raw| raw.get()).filter(|text| text.starts_with('{')) else {
            return Ok(Self::default());
        };
        within("extras.lucerna", || {
            let value = match serde_json::from_str::<Ours>(text)?.lucerna {
                None => return Ok(Self::default()),
                Some(Value::String(text)) => serde_json::from_str(&text)
                    .map_err(|error| Fault::new(format_args!("its text is not JSON: {error}")))?,
                Some(value) => value,
            };
            match value {
                Value::Object(keys) => Ok(Self(keys)),
                other => Err(expected("an object", &other)),
            }
        })
    }

    pub fn contains(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Stores every key in `target`.
    pub fn apply<T>(&self, table: &[Key<T>], target: &mut T) -> Result<()> {
        self.apply_all(table.iter(), target)
    }

    /// The same, for a table in several pieces.
    pub fn apply_all<'a, T: 'a>(&self, table: impl Iterator<Item = &'a Key<T>> + Clone, target: &mut T) -> Result<()> {
        for (key, value) in &self.0 {
            let Some((_, store)) = table.clone().find(|(name, _)| name == key) else {
                let nearest = nearest(key, table.map(|(name, _)| *name)).unwrap_or_default();
                refuse!("unknown key {} in extras.lucerna; the nearest valid key is \"{nearest}\"", quote(key));
            };
            within(format_args!("key \"{key}\""), || store(target, value))?;
        }
        Ok(())
    }
}

/// The candidate that is spelled most like `word`.
pub(super) fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = shorten(word).to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &shorten(candidate).to_lowercase());
    let scored = candidates.map(|candidate| (likeness(candidate), candidate));
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}

pub(super) fn expected(what: &str, found: &Value) -> Fault {
    Fault::new(format_args!("expected {what}, found {}", shorten(&found.to_string())))
}

pub(super) fn boolean(value: &Value) -> Result<bool> {
    let from_number = || whole::<u8>(value).filter(|&number| number < 2).map(|number| number == 1);
    value.as_bool().or_else(from_number).ok_or_else(|| expected("true, false, 0 or 1", value))
}

pub(super) fn number(value: &Value) -> Result<f32> {
    value.as_f64().map(|number| number as f32).ok_or_else(|| expected("a number", value))
}

fn whole<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    value.as_f64().filter(|number| number.fract() == 0.0).and_then(|number| T::try_from(number as i64).ok())
}

pub(super) fn integer<T: TryFrom<i64> + Into<i64> + Copy>(value: &Value, most: T) -> Result<T> {
    let in_range = whole::<T>(value).filter(|&number| number.into() <= most.into());
    in_range.ok_or_else(|| expected(&format!("a whole number from 0 to {}", most.into()), value))
}

/// Blender's integers are signed, so a mask with its top bit set is negative there.
pub(super) fn mask(value: &Value) -> Result<u32> {
    let signed = || whole::<i32>(value).map(i32::cast_unsigned);
    whole(value).or_else(signed).ok_or_else(|| expected("a whole number of 32 bits", value))
}

pub(super) fn text(value: &Value) -> Result<&str> {
    value.as_str().ok_or_else(|| expected("a string", value))
}

/// A list of `N` numbers; `form` shows what they are.
pub(super) fn numbers<const N: usize>(value: &Value, form: &str) -> Result<[f64; N]> {
    let list = value.as_array().filter(|list| list.len() == N && list.iter().all(Value::is_number));
    let list = list.ok_or_else(|| expected(form, value))?;
    Ok(std::array::from_fn(|i| list[i].as_f64().unwrap_or_default()))
}

pub(super) fn floats<const N: usize>(value: &Value, form: &str) -> Result<[f32; N]> {
    numbers(value, form).map(|numbers| numbers.map(|number| number as f32))
}

pub(super) fn color(value: &Value) -> Result<Vec3> {
    floats(value, "[red, green, blue]").map(Vec3::from)
}

pub(super) fn list<T>(value: &Value, entry: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    value.as_array().ok_or_else(|| expected("a list", value))?.iter().map(entry).collect()
}
