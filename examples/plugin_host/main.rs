//! A tokio service with five Go plug-ins. Four of them go wrong, and the fifth keeps answering.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use gort::embed::{Compiler, GoError, HostPackage, Instance, Options};

type Handle = fn(Vec<String>) -> Result<String, GoError>;

const BAD: [&str; 4] = ["looper", "eater", "recurser", "panicker"];

/// Stands for a query of a database.
async fn price(item: String) -> Result<isize, String> {
    tokio::time::sleep(Duration::from_millis(2)).await;
    match &*item {
        "tea" => Ok(3),
        "cake" => Ok(5),
        _ => Err(format!("there is no {item}")),
    }
}

async fn load(compiler: &Compiler, name: &str) -> Result<Instance, Box<dyn Error>> {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/plugin_host/plugins").join(name);
    let compiler = compiler.clone();
    let package = tokio::task::spawn_blocking(move || compiler.folder(folder)).await??;
    let limits = Options::new().max_memory(64 << 20).timeout(Duration::from_secs(2));
    Ok(package.instantiate_async(limits).await?)
}

fn order() -> Vec<String> {
    vec!["tea".into(), "cake".into()]
}

/// Calls a bad plug-in, and tells what came of it.
async fn endure(name: &str, plugin: Instance) -> Result<(), gort::embed::Error> {
    let Err(error) = plugin.function::<Handle>("Handle")?.call_async(order()).await else {
        return Ok(());
    };
    let what = error.to_string().lines().next().unwrap_or_default().to_owned();
    let fate = if plugin.error().is_none() { "is still usable" } else { "has ended" };
    let frame = error.traceback().and_then(|traceback| traceback.frames.first());
    let place = frame.map(|frame| format!("{}, line {}", frame.function, frame.line));
    println!("{name:9} {what}\n{:9} in {}; the instance {fate}", "", place.unwrap_or_default());
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let shop = HostPackage::new("example.com/shop").async_function("Price(item)", price);
    let compiler = Compiler::new().host(shop).imports(|path| ["fmt", "sync"].contains(&path));
    let good = load(&compiler, "good").await?;
    let handle = good.function::<Handle>("Handle")?;
    let mut troubles = tokio::task::JoinSet::new();
    for name in BAD {
        troubles.spawn(endure(name, load(&compiler, name).await?));
    }

    let mut waits = Vec::new();
    while !troubles.is_empty() {
        let start = Instant::now();
        handle.call_async(order()).await??;
        waits.push(start.elapsed());
        troubles.try_join_next().transpose()?.transpose()?;
    }
    waits.sort();
    let (count, median, worst) = (waits.len(), waits[waits.len() / 2], waits[waits.len() - 1]);
    println!(
        "good      answered {count} times meanwhile: median {median:.1?}, slowest {worst:.1?}"
    );
    println!("good      {}", handle.call_async(order()).await??);
    Ok(())
}
