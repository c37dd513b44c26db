//! Rust functions that Go calls: those of a package that it imports, and closures that it is passed.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;

use gort_runtime::Extern;
use gort_runtime::abi::Type;
use gort_runtime::host::Visit;

use super::bridge::refusal;
use super::call::Desk;
use super::instance::Resident;
use super::message::Attachment;
use super::shape::{Form, Prototype};
use super::{
    Argument, Chan, CompileError, Error, Function, HostFn, Reader, Returns, Shape, Signature,
    Value, Writer,
};

/// What an async function is still doing. It gives the results.
pub(super) type Work = Pin<Box<dyn Future<Output = Writer> + Send>>;

type Start = dyn Fn(&Caller, &mut Reader, &mut Writer) -> Result<Option<Work>, Error> + Send + Sync;

/// A host function, whatever its signature.
pub(super) struct Hosted {
    pub prototype: Prototype,
    /// Reads the arguments, and either writes the results or gives the work that will.
    pub start: Box<Start>,
}

fn prototype<Params, F: HostFn<Params>, R: Returns>() -> Prototype {
    F::Signature::<R::Results>::prototype()
}

impl Hosted {
    fn plain<Params, F: HostFn<Params, Output: Returns>>(function: Arc<F>, blocks: bool) -> Self {
        let start = move |caller: &Caller, arguments: &mut Reader, results: &mut Writer| {
            if blocks {
                caller.0.step_aside();
            }
            function.invoke(caller, arguments)?.return_to_go(results);
            Ok(None)
        };
        Self { prototype: prototype::<_, F, F::Output>(), start: Box::new(start) }
    }

    fn asynchronous<Params, F, R: Returns>(function: F) -> Self
    where
        F: HostFn<Params, Output: Future<Output = R> + Send + 'static>,
    {
        let start = move |caller: &Caller, arguments: &mut Reader, _: &mut Writer| {
            let future = function.invoke(caller, arguments)?;
            Ok(Some(Box::pin(async move {
                let mut results = Writer::default();
                future.await.return_to_go(&mut results);
                results
            }) as Work))
        };
        Self { prototype: prototype::<_, F, R>(), start: Box::new(start) }
    }

    pub fn can_fail(&self) -> bool {
        matches!(self.prototype.results.last(), Some(Shape(Form::Failure)))
    }
}

#[derive(Clone)]
pub(super) struct Member {
    /// As it was given: `Name`, `Type.Name`, and perhaps the names of the parameters.
    pub heading: String,
    pub hosted: Arc<Hosted>,
    /// If it has only numbers, compiled code passes those as they are.
    pub direct: Option<Extern>,
}

/// Rust functions that Go code imports as a package.
///
/// Their Go types follow from their Rust ones: `isize` is `int`, a `Result` ends in an `error`, and
/// each derived struct and [`Object`](super::Object) is declared in the package. A Rust panic in one
/// becomes a Go panic.
///
/// ```
/// use gort::embed::{Caller, Compiler, HostPackage, Object, Options};
/// use std::sync::Mutex;
///
/// #[derive(Default)]
/// struct Journal(Mutex<Vec<String>>);
/// struct Tenant(&'static str);
///
/// let host = HostPackage::new("example.com/host")
///     .function("Tenant", |caller: &Caller| caller.state::<Tenant>().unwrap().0.to_owned())
///     .function("Journal.Add(line)", |journal: Object<Journal>, line: String| {
///         journal.0.0.lock().unwrap().push(line);
///     });
/// assert!(host.stub()?.contains("func (*Journal) Add(line string)"));
///
/// let package = Compiler::new().host(host).source(
///     "package plugin
///      import `example.com/host`
///      func Greet(journal *host.Journal) { journal.Add(`hello, ` + host.Tenant()) }",
/// )?;
/// let instance = package.instantiate(Options::new().state(Tenant("acme")))?;
/// let journal = Object::new(Journal::default());
/// instance.function::<fn(Object<Journal>)>("Greet")?.call(&journal)?;
/// assert_eq!(*journal.0.0.lock().unwrap(), ["hello, acme"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct HostPackage {
    pub(super) path: String,
    pub(super) members: Vec<Member>,
}

impl HostPackage {
    /// An empty package with this import path.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), members: Vec::new() }
    }

    /// Adds a function that returns soon. Its instance runs nothing else meanwhile, unless it calls
    /// back into Go, which it may.
    ///
    /// The heading is its name, or `Type.Name` for a method whose first parameter is an
    /// `Object<Type>`. Names for the other parameters may follow, as in `Put(key, value)`.
    pub fn function<Params, F: HostFn<Params, Output: Returns>>(
        self,
        heading: &str,
        function: F,
    ) -> Self {
        self.add_plain(heading, function, false)
    }

    /// Adds a function that may take long, or wait for a thread that calls the instance. The other
    /// goroutines run meanwhile, and the runtime starts another thread if it needs one.
    pub fn blocking_function<Params, F: HostFn<Params, Output: Returns>>(
        self,
        heading: &str,
        function: F,
    ) -> Self {
        self.add_plain(heading, function, true)
    }

    /// Adds a function that gives a future. The goroutine waits for it, and the others run.
    ///
    /// Whoever awaits the call polls it, so it can use that executor's I/O and timers. If the call's
    /// future is dropped meanwhile, one that gives a `Result` is dropped too, and Go gets
    /// `context.Canceled`. For goroutines that outlive calls, see [`executor`](super::Options::executor).
    pub fn async_function<Params, F, R: Returns>(self, heading: &str, function: F) -> Self
    where
        F: HostFn<Params, Output: Future<Output = R> + Send + 'static>,
    {
        self.add(heading, Hosted::asynchronous(function), None)
    }

    /// The package as Go source, whose functions only panic. Put it where editors and `go vet` look
    /// for the import. gort itself never reads it.
    pub fn stub(&self) -> Result<String, CompileError> {
        Ok(super::stub::write(self, None)?.source)
    }

    fn add_plain<Params, F>(self, heading: &str, function: F, blocks: bool) -> Self
    where
        F: HostFn<Params, Output: Returns>,
    {
        let function = Arc::new(function);
        let hosted = Hosted::plain(function.clone(), blocks);
        let registers = |shapes: &[Shape]| shapes.iter().map(register).collect::<Option<Vec<_>>>();
        let Prototype { params, results } = &hosted.prototype;
        let direct = registers(params).zip(registers(results)).map(|(params, results)| {
            let name = format!("{}.{}", self.path, self.members.len());
            let direct =
                Extern::visited(name, &params, &results, move |visit, arguments, results| {
                    let returned =
                        function.invoke(&Caller(visit), &mut Reader::of_words(arguments));
                    let mut written = Writer::default();
                    returned.map_err(refusal)?.return_to_go(&mut written);
                    results
                        .iter_mut()
                        .zip(&written.words)
                        .for_each(|(result, &word)| *result = word);
                    Ok(())
                });
            if blocks { direct } else { direct.brief() }
        });
        self.add(heading, hosted, direct)
    }

    fn add(mut self, heading: &str, hosted: Hosted, direct: Option<Extern>) -> Self {
        self.members.push(Member { heading: heading.into(), hosted: hosted.into(), direct });
        self
    }
}

fn register(shape: &Shape) -> Option<Type> {
    let Form::Number([name, ..]) = shape.0 else { return None };
    Some(match name.trim_start_matches('u') {
        "bool" | "int8" => Type::I8,
        "int16" => Type::I16,
        "int32" => Type::I32,
        "float32" => Type::F32,
        "float64" => Type::F64,
        _ => Type::I64,
    })
}

impl fmt::Debug for HostPackage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let headings: Vec<_> = self.members.iter().map(|member| &member.heading).collect();
        f.debug_tuple("HostPackage").field(&self.path).field(&headings).finish()
    }
}

/// What a host function can know of the instance and the call that it serves.
pub struct Caller<'a>(pub(super) &'a Visit);

impl Caller<'_> {
    /// The instance's [state](super::Options::state) of this type.
    #[inline]
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.0.belonging()
    }

    /// The [state](Function::with_state) of the call that started this goroutine, or started the one
    /// that did, for as long as that call lasts.
    pub fn call_state<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        let state = Desk::of(&*self.0.errand()?)?.lock().state.clone();
        state?.downcast().ok()
    }

    /// As [`Instance::function`](super::Instance::function), for calling back.
    pub fn function<S: Signature>(&self, name: &str) -> Result<Function<S>, Error> {
        Resident::of(self.0).function(name)
    }

    /// As [`Instance::channel`](super::Instance::channel).
    pub fn channel<T: Value>(&self, capacity: usize) -> Result<Chan<T>, Error> {
        Resident::of(self.0).channel(capacity)
    }
}

/// A Rust closure that can be passed where a signature has a [`Function<S>`].
///
/// ```
/// use gort::embed::{Callback, Compiler, Function, Options};
///
/// let package = Compiler::new().source("package f\nfunc Twice(f func(int) int) int { return f(f(1)) }")?;
/// let instance = package.instantiate(Options::new())?;
/// let twice = instance.function::<fn(Function<fn(i64) -> i64>) -> i64>("Twice")?;
/// assert_eq!(twice.call(Callback::new(|n: i64| n * 10))?, 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Callback<S>(Arc<Hosted>, PhantomData<fn() -> S>);

impl<S> Callback<S> {
    /// One that behaves as a [plain](HostPackage::function) host function.
    pub fn new<Params, F, R: Returns>(function: F) -> Self
    where
        F: HostFn<Params, Output = R, Signature<R::Results> = S>,
    {
        Self(Hosted::plain(Arc::new(function), false).into(), PhantomData)
    }

    /// One that behaves as an [async](HostPackage::async_function) host function.
    pub fn new_async<Params, F, R: Returns>(function: F) -> Self
    where
        F: HostFn<Params, Output: Future<Output = R> + Send + 'static, Signature<R::Results> = S>,
    {
        Self(Hosted::asynchronous(function).into(), PhantomData)
    }
}

impl<S> Argument<Function<S>> for &Callback<S> {
    fn pass_to_go(self, to: &mut Writer) {
        to.attach(Attachment::Host(self.0.clone()));
    }
}

impl<S> Argument<Function<S>> for Callback<S> {
    fn pass_to_go(self, to: &mut Writer) {
        (&self).pass_to_go(to);
    }
}

impl<S> Clone for Callback<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<S> fmt::Debug for Callback<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Callback({})", self.0.prototype)
    }
}
