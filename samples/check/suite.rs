//! A suite's file, and which of its cases run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, FromArgMatches};
use serde::Deserialize;
use toml::{Table, Value};
use wildmatch::WildMatch;

use super::flip;
use super::outcome::Limits;
use super::record::CaseArgs;
use crate::{scenes, versioned};

const FORMAT: u32 = 1;
const DEFAULT_SIZE: &str = "320x180";
/// These keys name files, from the suite's folder.
const PATH_KEYS: [&str; 4] = ["scene", "root", "path", "environment"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: u32,
    device: Option<String>,
    baselines: Option<PathBuf>,
    #[serde(default)]
    defaults: Table,
    #[serde(default)]
    case: Vec<Table>,
}

pub struct Suite {
    /// A part of the name of the device that it must run on.
    pub device: Option<String>,
    pub baselines: PathBuf,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub limits: Limits,
    /// Its keys, as the words of [`CaseArgs`].
    pub words: Vec<OsString>,
    pub sets_exposure: bool,
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)?;
        let document: Document = toml::from_str(&text).map_err(|error| {
            let line =
                error.span().and_then(|span| text.get(..span.start)).map_or(0, |head| head.matches('\n').count());
            anyhow!("line {}: {}", line + 1, error.message())
        })?;
        versioned::require_format(document.format, FORMAT)?;
        ensure!(!document.case.is_empty(), "it has no [[case]]");
        let folder = path.parent().unwrap_or(Path::new(""));
        let (mut cases, mut names) = (Vec::new(), HashSet::new());
        for (mut own, number) in document.case.into_iter().zip(1..) {
            let Some(Value::String(name)) = own.remove("name") else { bail!("case {number} has no name") };
            // Some file systems ignore case.
            ensure!(names.insert(name.to_lowercase()), "two cases are named {name:?}");
            let keys = document.defaults.clone().into_iter().chain(own).collect();
            cases.push(Case::new(&name, keys, folder).with_context(|| format!("case {name:?}"))?);
        }
        let baselines = folder.join(document.baselines.unwrap_or("baselines".into()));
        Ok(Self { device: document.device, baselines, cases })
    }
}

impl Case {
    /// Keys are the options of the command line, which parses them, so that the two cannot disagree.
    fn new(name: &str, mut keys: Table, folder: &Path) -> Result<Self> {
        lucerna::import::check_case_name(name)?;
        ensure!(keys.get("scene").is_some_and(Value::is_str), "it needs a scene");
        keys.entry("size").or_insert(DEFAULT_SIZE.into());
        let parser = CaseArgs::augment_args(clap::Command::new("case").no_binary_name(true));
        let options = parser.get_arguments().map(|option| option.get_long().unwrap_or(option.get_id().as_str()));
        let known: Vec<_> = options.map(|option| option.replace('-', "_")).collect();
        let mut words = Vec::new();
        for (key, value) in &keys {
            ensure!(known.contains(key), "{key:?} is not a key; there are {}", known.join(", "));
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            for value in values {
                words.extend(word(key, value, folder)?);
            }
        }
        let args = parser.try_get_matches_from(&words).and_then(|matches| CaseArgs::from_arg_matches(&matches));
        // The rest is advice on the command line.
        let first_line = |text: String| text.lines().next().unwrap_or_default().replacen("error: ", "", 1);
        let args = args.map_err(|error| anyhow!(first_line(error.to_string())))?;
        flip::require_size(args.camera.size)?;
        Ok(Self { name: name.into(), limits: args.limits, words, sets_exposure: keys.contains_key("exposure") })
    }
}

fn word(key: &str, value: &Value, folder: &Path) -> Result<Option<OsString>> {
    let mut option = OsString::from(format!("--{}", key.replace('_', "-")));
    let text: OsString = match value {
        Value::Boolean(on) => return Ok(on.then_some(option)),
        Value::String(name) if key == "scene" && scenes::NAMES.iter().any(|(known, _)| known == name) => name.into(),
        // Behind a dot, no path passes for an option or a built-in scene.
        Value::String(path) if PATH_KEYS.contains(&key) => Path::new(".").join(folder).join(path).into(),
        Value::String(text) => text.into(),
        Value::Integer(number) => number.to_string().into(),
        Value::Float(number) => number.to_string().into(),
        other => bail!("{key} cannot be of the type {}", other.type_str()),
    };
    option.extend([OsString::from("="), text.clone()]);
    Ok(Some(if key == "scene" { text } else { option }))
}

#[derive(clap::Args)]
pub struct Selection {
    /// The cases to run, where * stands for any text and ? for one letter [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Cases to leave out; may be repeated
    #[arg(long, value_name = "NAME")]
    skip: Vec<String>,
    /// Of the chosen cases, run the Kth and every Nth after it
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let shard = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    shard.filter(|&(index, count)| (1..=count).contains(&index)).ok_or("expected K/N with K from 1 to N, such as 2/4")
}

impl Selection {
    /// A name that matches nothing is an error, or a slip of the pen would pass with nothing checked.
    pub fn choose<'a>(&self, cases: &'a [Case]) -> Result<Vec<&'a Case>> {
        let matches = |pattern: &String, case: &Case| WildMatch::new(pattern).matches(&case.name);
        for pattern in &self.names {
            ensure!(cases.iter().any(|case| matches(pattern, case)), "no case matches {pattern:?}; --list names them");
        }
        let any_matches = |patterns: &[String], case| patterns.iter().any(|pattern| matches(pattern, case));
        let named = cases.iter().filter(|case| self.names.is_empty() || any_matches(&self.names, case));
        let chosen: Vec<_> = named.filter(|case| !any_matches(&self.skip, case)).collect();
        ensure!(!chosen.is_empty(), "--skip leaves no case");
        let (index, count) = self.shard.unwrap_or((1, 1));
        Ok(chosen.into_iter().skip(index - 1).step_by(count).collect())
    }
}
