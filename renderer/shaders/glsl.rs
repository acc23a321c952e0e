//! Compiles the entry files of `shaders-glsl/` with shaderc. `build.rs` uses this file too.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io, thread};

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

/// Past this, files are taken to include each other.
const DEEPEST_INCLUDE: usize = 32;

/// A file of GLSL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Glsl {
    /// What error messages and debug information call it.
    pub name: String,
    /// Its text.
    pub text: String,
}

/// One module to compile: an entry file, with one of its variants defined.
pub struct Entry<'a> {
    pub file: &'a str,
    pub variant: Option<&'a str>,
}

impl Entry<'_> {
    /// The name of its constant in `built_in`.
    pub fn name(&self) -> String {
        let words: Vec<_> = [self.file].into_iter().chain(self.variant).collect();
        words.join("_").replace('.', "_").to_uppercase()
    }
}

/// A tree of sources, and how to compile it. Errors are the compiler's messages.
#[derive(Clone, Default)]
pub struct Tree {
    /// By their paths under `shaders-glsl/`.
    pub files: BTreeMap<String, Glsl>,
    pub defines: Vec<&'static str>,
    pub debug_info: bool,
    pub unoptimized: bool,
}

impl Tree {
    /// Takes the GLSL in a folder and in its `include/`, in place of files of the same names. Returns how many.
    pub fn read(&mut self, folder: &Path) -> io::Result<usize> {
        let mut count = 0;
        for prefix in ["", "include/"].into_iter().filter(|prefix| prefix.is_empty() || folder.join(prefix).is_dir()) {
            for entry in fs::read_dir(folder.join(prefix))? {
                let path = entry?.path();
                let file = path.file_name().unwrap_or_default().to_string_lossy();
                // Editors keep their locks and backups in hidden files.
                if !file.starts_with('.') && (file.ends_with(".glsl") || kind_of(&file).is_some()) {
                    let source = Glsl { name: path.display().to_string(), text: fs::read_to_string(&path)? };
                    self.files.insert(format!("{prefix}{file}"), source);
                    count += 1;
                }
            }
        }
        Ok(count)
    }

    /// A module for each entry file, and one more for each word of its line `// variants: A B`.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let files = self.files.iter().filter(|(file, _)| kind_of(file).is_some());
        files
            .flat_map(|(file, source)| {
                let variants = source.text.lines().find_map(|line| line.strip_prefix("// variants:"));
                let variants = variants.unwrap_or_default().split_whitespace().map(Some);
                [None].into_iter().chain(variants).map(move |variant| Entry { file, variant })
            })
            .collect()
    }

    /// Compiles an entry if `is_wanted` says so of the files that it is made of. Otherwise it gives no words.
    pub fn compile(&self, entry: &Entry, is_wanted: impl Fn(&[String]) -> bool) -> Result<Vec<u32>, String> {
        let Glsl { name, text } = &self.files[entry.file];
        let kind = kind_of(entry.file).ok_or("not an entry file")?;
        let messages = |error| match error {
            shaderc::Error::CompilationError(_, messages) => messages,
            error => format!("{name}: {error}"),
        };
        // shaderc panics at one.
        if let Some(source) = self.files.values().find(|it| it.text.contains('\0') || it.name.contains('\0')) {
            return Err(format!("{}: error: a NUL character", source.name));
        }
        let used = RefCell::new(vec![entry.file.to_owned()]);
        let mut options = CompileOptions::new().map_err(messages)?;
        // SPIR-V 1.6 would need more device features for `discard` and workgroup sizes, and gains nothing here.
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        if !self.unoptimized {
            options.set_optimization_level(OptimizationLevel::Performance);
        }
        if self.debug_info {
            options.set_generate_debug_info();
        }
        options.set_warnings_as_errors();
        self.defines.iter().copied().chain(entry.variant).for_each(|name| options.add_macro_definition(name, None));
        options.set_include_callback(|name, _, _, depth| {
            let file = format!("include/{name}");
            let source = self.files.get(&file).ok_or("there is no such include")?;
            if depth > DEEPEST_INCLUDE {
                return Err("it includes itself".into());
            }
            used.borrow_mut().push(file);
            Ok(ResolvedInclude { resolved_name: source.name.clone(), content: source.text.clone() })
        });
        let compiler = Compiler::new().map_err(messages)?;
        compiler.preprocess(text, name, "main", Some(&options)).map_err(messages)?;
        if !is_wanted(&used.take()) {
            return Ok(Vec::new());
        }
        let artifact = compiler.compile_into_spirv(text, kind, name, "main", Some(&options)).map_err(messages)?;
        Ok(artifact.as_binary().to_vec())
    }

    /// [`compile`](Self::compile) for each entry, on all cores. The error is that of the first entry that has one.
    pub fn compile_all(
        &self,
        entries: &[Entry],
        is_wanted: impl Fn(&[String]) -> bool + Sync,
    ) -> Result<Vec<Vec<u32>>, String> {
        let (results, next) = (vec![OnceLock::new(); entries.len()], AtomicUsize::new(0));
        let work = || {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && index < entries.len()
            {
                if results[index].get_or_init(|| self.compile(&entries[index], &is_wanted)).is_err() {
                    next.store(entries.len(), Ordering::Relaxed);
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(entries.len()) {
                scope.spawn(work);
            }
            work();
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}

fn kind_of(file: &str) -> Option<ShaderKind> {
    match file.rsplit_once('.').filter(|(stem, _)| !stem.contains('/'))?.1 {
        "comp" => Some(ShaderKind::Compute),
        "vert" => Some(ShaderKind::Vertex),
        "frag" => Some(ShaderKind::Fragment),
        _ => None,
    }
}
