//! From Go source to a package that instances share.

use std::any::TypeId as RustType;
use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gort_golang::types::{Type, TypeId};
use gort_golang::{Loader, SourceFile, with_deep_stack};
use gort_golang_lower::{BRIDGE, Export, lower_for_host};
use gort_runtime::{Program, Runtime};
use parking_lot::Mutex;

use super::host::Hosted;
use super::plan::{Plan, PlanAddr};
use super::shape::Form;
use super::types::{self, Types, type_named};
use super::{Error, HostPackage, Instance, Options, Shape, Value, bridge, stub};

/// Why a package could not be compiled. It displays as `gort check` would print it.
#[derive(Clone, thiserror::Error)]
#[error("{0}")]
pub struct CompileError(pub(super) String);

/// `unwrap` and `main` show this, and the diagnostics have several lines.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

type ImportRule = dyn Fn(&str) -> bool + Send + Sync;

fn refused(why: impl ToString) -> CompileError {
    CompileError(why.to_string())
}

/// Compiles packages, and says what they may import. The instances of all that it compiles share
/// one [`Runtime`], whose threads start when they are needed.
#[derive(Clone, Default)]
#[must_use]
pub struct Compiler {
    runtime: Runtime,
    hosts: Vec<HostPackage>,
    allowed: Option<Arc<ImportRule>>,
    goroot: Option<PathBuf>,
    allows_unsafe: bool,
}

impl Compiler {
    /// One that allows any import but `unsafe`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shares the threads of another runtime, and takes the settings of its stacks and collector.
    pub fn runtime(self, runtime: &Runtime) -> Self {
        Self { runtime: runtime.clone(), ..self }
    }

    /// Adds a package that Go code can import. It takes the place of any other with its path.
    pub fn host(mut self, package: HostPackage) -> Self {
        self.hosts.retain(|other| other.path != package.path);
        self.hosts.push(package);
        self
    }

    /// Lets the plug-in's own code, and its modules, import only the host's packages and the paths
    /// for which `allowed` is true.
    pub fn imports(self, allowed: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { allowed: Some(Arc::new(allowed)), ..self }
    }

    /// Names the Go 1.26 that supplies the library packages that gort lacks, such as `encoding/json`.
    /// The default is `GOROOT`, or the `go` on the PATH.
    pub fn goroot(self, folder: impl Into<PathBuf>) -> Self {
        Self { goroot: Some(folder.into()), ..self }
    }

    /// Allows package `unsafe`.
    ///
    /// # Safety
    /// The Go code must keep that package's rules. It can read and write all of this process.
    pub unsafe fn allow_unsafe(self) -> Self {
        Self { allows_unsafe: true, ..self }
    }

    /// Compiles a package that is one file, which messages call `plugin.go`.
    pub fn source(&self, text: &str) -> Result<Package, CompileError> {
        self.sources([("plugin.go", text)])
    }

    /// Compiles a package from the name and the text of each of its files.
    pub fn sources(
        &self,
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Package, CompileError> {
        let files = files.into_iter().map(|(name, text)| SourceFile::new(name, text.into()));
        self.compile(|loader| loader.load_sources(files.collect()))
    }

    /// Compiles the package in a folder, with the modules that its go.mod requires.
    pub fn folder(&self, folder: impl AsRef<Path>) -> Result<Package, CompileError> {
        self.compile(|loader| loader.load_paths(&[folder]))
    }

    fn compile(
        &self,
        load: impl FnOnce(&Loader) -> Result<gort_golang::Program, gort_golang::Errors>,
    ) -> Result<Package, CompileError> {
        let mut loader =
            Loader { goroot: self.goroot.clone(), names_root: true, ..gort_golang_lower::loader() };
        loader.always_import.push(BRIDGE.into());
        let (mut objects, mut first) = (Vec::new(), 0);
        for host in &self.hosts {
            let stub = stub::write(host, Some(first))?;
            let file = SourceFile::new(format!("{}/host.go", host.path), stub.source);
            loader.own_packages.push((host.path.clone(), vec![file]));
            objects.extend(stub.objects.into_iter().map(|(name, id)| (&*host.path, name, id)));
            first += host.members.len();
        }
        let mut program = load(&loader).map_err(refused)?;
        self.restrict(&mut program).map_err(refused)?;
        let (interface, exports) =
            with_deep_stack(|| self.describe(&mut program, &objects)).map_err(refused)??;

        let members = self.hosts.iter().flat_map(|host| &host.members);
        let direct = members.filter_map(|member| member.direct.clone());
        let externs =
            gort_golang_host::externs().into_iter().chain(bridge::externs()).chain(direct);
        let mut module =
            lower_for_host(&mut program, externs.collect(), exports).map_err(refused)?;
        module.for_seeded_runs = self.runtime.config().seed.is_some();
        // SAFETY: checked Go keeps the IR's rules unless it uses unsafe or runs in parallel, and each
        // of those takes the user's promise. Only `Instance` can reach the exports.
        let program = unsafe { module.load() }.map_err(refused)?;
        Ok(Package { program, runtime: self.runtime.clone(), interface: interface.into() })
    }

    fn restrict(&self, program: &mut gort_golang::Program) -> Result<(), gort_golang::Errors> {
        let is_host = |path: &str| self.hosts.iter().any(|host| host.path == path);
        if let Some(allowed) = &self.allowed {
            program.restrict_imports(|path| is_host(path) || allowed(path))?;
        }
        if self.allows_unsafe { Ok(()) } else { program.forbid_unsafe() }
    }

    fn describe(
        &self,
        program: &mut gort_golang::Program,
        objects: &[(&str, &str, RustType)],
    ) -> Result<(Interface, Vec<Export>), CompileError> {
        let mut types =
            Types { context: type_named(program, "context", "Context"), ..Types::default() };
        for &(package, name, id) in objects {
            let pointer =
                type_named(program, package, name).map(|ty| program.intern(Type::Pointer(ty)));
            types.objects.extend(pointer.map(|pointer| (pointer, id)));
        }
        let mut hosted = Vec::new();
        for host in &self.hosts {
            for (index, member) in host.members.iter().enumerate() {
                let plan = type_named(program, &host.path, &stub::alias(index)).map(|ty| {
                    types.keep(program, ty);
                    let shape = Shape(Form::Function(member.hosted.prototype.clone().into()));
                    let place = |why| refused(format!("{}.{}: {why}", host.path, member.heading));
                    Plan::new(&types, &shape, ty).map_err(place)
                });
                hosted.push(plan.transpose()?.map(|plan| (member.hosted.clone(), plan)));
            }
        }
        let (names, mut exports): (Vec<_>, Vec<_>) = types::exports(program).into_iter().unzip();
        exports.iter().for_each(|export| types.keep(program, export.ty()));
        exports.extend(types.channels(program));
        let exported = exports.iter().map(Export::ty).collect();
        Ok((Interface { types, names, exported, hosted, plans: Mutex::default() }, exports))
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Compiler").field("hosts", &self.hosts).finish_non_exhaustive()
    }
}

/// What a package and its host can ask of each other.
pub(super) struct Interface {
    pub types: Types,
    /// The names of the first exports, which are the functions.
    pub names: Vec<String>,
    /// The types of the exports.
    pub exported: Vec<TypeId>,
    /// Each host function, if its package is imported.
    pub hosted: Vec<Option<(Arc<Hosted>, Plan)>>,
    /// None is ever removed, since Go's closures hold their addresses.
    plans: Mutex<HashMap<(RustType, TypeId), Plan>>,
}

impl Interface {
    /// How a `T` crosses as an export's type, or why it cannot.
    pub fn plan<T: Value>(&self, export: usize) -> Result<PlanAddr, String> {
        let ty = self.exported[export];
        Ok(match self.plans.lock().entry((RustType::of::<T>(), ty)) {
            Slot::Occupied(known) => known.get().address(),
            Slot::Vacant(slot) => slot.insert(Plan::new(&self.types, &T::shape(), ty)?).address(),
        })
    }

    pub fn type_name(&self, export: usize) -> &str {
        &self.types.all[&self.exported[export]].name
    }
}

/// A compiled package. Clones share its code.
///
/// It exports the functions whose names start with a capital, and as `Type.Method` those methods of
/// its exported types. Generic ones are left out.
#[derive(Clone)]
pub struct Package {
    pub(super) program: Program,
    pub(super) runtime: Runtime,
    pub(super) interface: Arc<Interface>,
}

impl Package {
    /// Starts an instance, which initialises its variables and runs its `init` functions, and not `main`.
    pub fn instantiate(&self, options: Options) -> Result<Instance, Error> {
        let instance = Instance::new(self, options)?;
        instance.initialize()?;
        Ok(instance)
    }

    /// As [`instantiate`](Self::instantiate), as a future.
    pub async fn instantiate_async(&self, options: Options) -> Result<Instance, Error> {
        let instance = Instance::new(self, options)?;
        instance.initialize_async().await?;
        Ok(instance)
    }

    /// The name and the Go type of each export.
    pub fn exports(&self) -> impl Iterator<Item = (&str, &str)> {
        let names = self.interface.names.iter().enumerate();
        names.map(|(index, name)| (&**name, self.interface.type_name(index)))
    }
}

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.exports()).finish()
    }
}
