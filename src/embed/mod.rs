//! Go packages as plug-ins of a Rust program.
//!
//! A [`Compiler`] makes a [`Package`], which starts any number of independent [`Instance`]s. An
//! instance gives [`Function`]s, which any thread can call, blocking or as a future. Go calls back
//! by importing a [`HostPackage`]. [`Value`] lists the types that can cross.
//!
//! ```
//! use gort::embed::{Compiler, Error, GoError, HostPackage, Options};
//! use std::time::Duration;
//!
//! let shop = HostPackage::new("example.com/shop").function("Price", |item: String| item.len() as isize);
//! let package = Compiler::new().host(shop).source(
//!     r#"package cart
//!
//!     import ("errors"; "example.com/shop")
//!
//!     func Total(items []string) (sum int, err error) {
//!         if len(items) == 0 { return 0, errors.New("the cart is empty") }
//!         for _, item := range items { sum += shop.Price(item) }
//!         return sum, nil
//!     }
//!
//!     func Spin() { for {} }"#,
//! )?;
//!
//! let options = Options::new().max_memory(64 << 20).timeout(Duration::from_millis(500));
//! let instance = package.instantiate(options)?;
//! let total = instance.function::<fn(Vec<String>) -> Result<i64, GoError>>("Total")?;
//! assert_eq!(total.call(vec!["tea".into(), "cake".into()])??, 7);
//! assert_eq!(total.call(vec![])?.unwrap_err().to_string(), "the cart is empty");
//!
//! let spin = instance.function::<fn()>("Spin")?;
//! assert!(matches!(spin.call(), Err(Error::TimeLimit { .. })));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An instance runs one goroutine at a time and refuses `unsafe`, so a guest's mistakes cannot corrupt
//! the host. It is not a sandbox for hostile code.

mod bridge;
mod call;
mod channel;
mod compiler;
mod function;
mod handle;
mod host;
mod instance;
mod message;
mod options;
mod plan;
mod shape;
mod signature;
mod stub;
mod types;
mod value;

pub use gort_derive::Value;
pub use gort_runtime::Error;

pub use self::channel::Chan;
pub use self::compiler::{CompileError, Compiler, Package};
pub use self::function::Function;
pub use self::handle::{GoError, Handle, Object};
pub use self::host::{Callback, Caller, HostPackage};
pub use self::instance::{CancelHandle, Instance};
pub use self::message::{Reader, Writer};
pub use self::options::{Access, Options, Task};
pub use self::shape::Shape;
pub use self::signature::{HostFn, Results, Returns, Signature};
pub use self::value::{Argument, Value};
