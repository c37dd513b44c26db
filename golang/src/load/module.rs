//! Modules: the main ones, and those that they require, in a vendor folder or the module cache.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::folder::has_go_files;
use super::manifest::{Manifest, Release, Replacement, Source};
use super::{below, settings, shortened};
use crate::version::Version;

/// What Go assumes of a module that does not say.
const UNSTATED_VERSION: Version = Version(16);
/// From this version on, a go.mod lists every module that its packages need.
const PRUNING_VERSION: Version = Version(17);

/// A module that is being worked on.
pub(super) struct Main {
    pub path: String,
    /// Its folder, made absolute.
    pub dir: PathBuf,
    manifest: Manifest,
}

pub(super) struct Modules {
    /// One module, or those of a go.work.
    pub mains: Vec<Main>,
    /// The earliest that applies wins.
    replacements: Vec<Replacement>,
    vendor: PathBuf,
    /// The version of each module that is required, found when an import first needs one.
    selected: OnceCell<BTreeMap<String, String>>,
}

fn language(manifest: &Manifest, owner: &str) -> Result<Version, String> {
    match manifest.go.unwrap_or(UNSTATED_VERSION) {
        version if version <= Version::LATEST => Ok(version),
        version => Err(format!("module {owner} needs {version}, and gort has {}", Version::LATEST)),
    }
}

impl Main {
    fn read(dir: &Path) -> Result<Main, String> {
        let file = shortened(&dir.join("go.mod"));
        let manifest = Manifest::read(&file)?;
        let path = manifest.module.clone();
        let path = path.ok_or_else(|| format!("{}: it has no module line", file.display()))?;
        language(&manifest, &path)?;
        Ok(Main { path, dir: dir.canonicalize().unwrap_or(dir.into()), manifest })
    }

    pub fn version(&self) -> Version {
        self.manifest.go.unwrap_or(UNSTATED_VERSION)
    }
}

impl Modules {
    /// The workspace or the module that holds an absolute path.
    pub fn around(dir: &Path) -> Result<Option<Modules>, String> {
        let nearest = |name| dir.ancestors().map(|dir| dir.join(name)).find(|file| file.is_file());
        let work = match settings::get("GOWORK") {
            Some(setting) if setting == "off" => None,
            Some(setting) if setting != "auto" => Some(setting.into()),
            _ => nearest("go.work"),
        };
        let Some(file) = work.clone().or_else(|| nearest("go.mod")) else { return Ok(None) };
        let root = file.parent().unwrap_or(&file);
        let (uses, mut replacements) = match work {
            Some(file) => Manifest::read(&shortened(&file)).map(|it| (it.uses, it.replacements))?,
            None => (vec![String::new()], Vec::new()),
        };
        let mains = uses.iter().map(|dir| Main::read(&root.join(dir)));
        let mains = mains.collect::<Result<Vec<_>, _>>()?;
        replacements.sort_by_key(|it| it.version.is_none());
        for main in &mains {
            let mut own = main.manifest.replacements.clone();
            own.sort_by_key(|it| it.version.is_none());
            replacements.extend(own);
        }
        let vendor = shortened(&root.join("vendor"));
        Ok(Some(Modules { mains, replacements, vendor, selected: OnceCell::new() }))
    }

    /// The folder and language version of a package, if some module has it.
    pub fn find(&self, path: &str) -> Result<Option<(PathBuf, Version)>, String> {
        for main in &self.mains {
            if let Some(dir) = package_folder(&shortened(&main.dir), &main.path, path) {
                return Ok(Some((dir, main.version())));
            }
        }
        if has_go_files(&self.vendor.join(path)) {
            return Ok(Some((self.vendor.join(path), self.vendored_version(path))));
        }
        let mut missing = None;
        let owners = self.selected().iter().rev();
        for (module, version) in owners.filter(|(module, _)| below(path, module).is_some()) {
            let release = Release { path: module.clone(), version: version.clone() };
            let source = self.source(&release);
            match source.folder().filter(|root| root.is_dir()) {
                None => missing = missing.or(Some((source, module))),
                Some(root) => {
                    if let Some(dir) = package_folder(&root, module, path) {
                        return Ok(Some((dir, language(&source.manifest()?, module)?)));
                    }
                }
            }
        }
        match missing {
            None => Ok(None),
            Some((Source::Folder(dir), module)) => {
                Err(format!("module {module} is replaced by {}, which is missing", dir.display()))
            }
            Some(_) if self.vendor.join("modules.txt").is_file() => {
                Err(format!("package {path} is not in the vendor folder; run `go mod vendor`"))
            }
            Some((Source::Release(Release { path: module, version }), _)) => Err(format!(
                "package {path} needs {module} {version}, which is not in the module cache; \
                 run `go mod download`"
            )),
        }
    }

    /// The folder and path of each module, main or required.
    pub fn roots(&self) -> Vec<(PathBuf, String)> {
        let required = self.selected().iter().filter_map(|(path, version)| {
            let release = Release { path: path.clone(), version: version.clone() };
            Some((self.source(&release).folder()?, release.path))
        });
        self.mains
            .iter()
            .map(|main| (main.dir.clone(), main.path.clone()))
            .chain(required)
            .collect()
    }

    fn selected(&self) -> &BTreeMap<String, String> {
        self.selected.get_or_init(|| self.select())
    }

    pub fn owns(&self, path: &str) -> bool {
        self.mains.iter().any(|main| below(path, &main.path).is_some())
    }

    /// Why [`Modules::find`] found nothing.
    pub fn explain_absence(&self, path: &str) -> String {
        if self.owns(path) {
            return format!("the module has no package {path}");
        }
        format!("no required module provides package {path}; run `go get {path}`")
    }

    fn vendored_version(&self, path: &str) -> Version {
        let listing = fs::read_to_string(self.vendor.join("modules.txt")).unwrap_or_default();
        let (mut version, mut owns) = (self.mains.first().map(Main::version), false);
        // The modules are in order, so the last that could hold the package is the innermost.
        for line in listing.lines() {
            if let Some(module) = line.strip_prefix("# ") {
                let mut words = module.split(' ');
                owns = words.next().is_some_and(|module| below(path, module).is_some())
                    && words.next() != Some("=>");
                version = version.filter(|_| !owns);
            } else if let Some((_, stated)) = line.split_once(" go ").filter(|_| owns) {
                version = Version::parse(stated);
            }
        }
        version.unwrap_or(UNSTATED_VERSION)
    }

    fn source(&self, release: &Release) -> Source {
        let applies = |it: &&Replacement| {
            it.path == release.path && it.version.as_ref().is_none_or(|v| *v == release.version)
        };
        let replacement = self.replacements.iter().find(applies);
        replacement.map_or_else(|| Source::Release(release.clone()), |it| it.source.clone())
    }

    /// Minimal version selection: the highest version of each module that anything asks for.
    fn select(&self) -> BTreeMap<String, String> {
        let order = |version: &str| semver::Version::parse(&version[1..]).ok();
        let is_excluded =
            |it: &_| self.mains.iter().any(|main| main.manifest.excludes.contains(it));
        let (mut selected, mut seen) = (BTreeMap::<_, String>::new(), HashSet::default());
        // Each release comes with the number of levels below it that count.
        let mut pending = Vec::new();
        for main in &self.mains {
            let levels = if main.version() < PRUNING_VERSION { None } else { Some(1) };
            pending.extend(main.manifest.requires.iter().map(|it| (it.clone(), levels)));
        }
        while let Some((release, levels)) = pending.pop() {
            if is_excluded(&release) || !seen.insert((release.clone(), levels)) {
                continue;
            }
            // A module that is absent is an error only if one of its packages is imported.
            if levels != Some(0)
                && let Ok(manifest) = self.source(&release).manifest()
            {
                let levels = levels.filter(|_| manifest.go >= Some(PRUNING_VERSION)).map(|_| 0);
                pending.extend(manifest.requires.into_iter().map(|it| (it, levels)));
            }
            let best = selected.entry(release.path).or_insert_with(|| release.version.clone());
            if order(&release.version) > order(best) {
                *best = release.version;
            }
        }
        selected.retain(|path, _| self.mains.iter().all(|main| main.path != *path));
        selected
    }
}

/// The folder of a package in the module at `root`, unless it is in a module nested there.
fn package_folder(root: &Path, module: &str, path: &str) -> Option<PathBuf> {
    // The packages of Go's library have no prefix.
    let rest = Path::new(if module == "std" { path } else { below(path, module)? });
    let mut inner = rest.ancestors().filter(|dir| !dir.as_os_str().is_empty());
    let is_nested = inner.any(|dir| root.join(dir).join("go.mod").is_file());
    Some(root.join(rest)).filter(|dir| !is_nested && has_go_files(dir))
}

/// The cache spells `A` as `!a`, for file systems that ignore case.
fn escaped(text: &str) -> String {
    let escape = |c: char| c.is_ascii_uppercase().then_some('!');
    text.chars().flat_map(|c| escape(c).into_iter().chain([c.to_ascii_lowercase()])).collect()
}

impl Source {
    fn folder(&self) -> Option<PathBuf> {
        match self {
            Source::Folder(dir) => Some(dir.clone()),
            Source::Release(Release { path, version }) => {
                Some(settings::module_cache()?.join(escaped(&format!("{path}@{version}"))))
            }
        }
    }

    /// Its go.mod, which the cache keeps even for versions whose source it has not fetched.
    fn manifest(&self) -> Result<Manifest, String> {
        let mut files: Vec<_> = self.folder().map(|dir| dir.join("go.mod")).into_iter().collect();
        if let Source::Release(Release { path, version }) = self {
            let name = escaped(&format!("cache/download/{path}/@v/{version}.mod"));
            files.extend(settings::module_cache().map(|cache| cache.join(name)));
        }
        let file = files.iter().find(|file| file.is_file());
        file.map_or(Ok(Manifest::default()), |file| Manifest::read(file))
    }
}
