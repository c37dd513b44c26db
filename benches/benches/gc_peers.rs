//! The Collector tables of docs/performance.md. Name `trees`, `marking` or `layouts` to get one.

mod gc_work;

use gc_work::{Linking, Worker, trees};
use gort::gc::Settings;
use gort_benches::peers::{go, numbers_from, race, time, wanted};
use std::env;
use std::process::Command;

/// Peak memory belongs to a process, so the layouts are used in a child that has this variable.
const CHILD: &str = "GORT_BENCH_LAYOUTS";

fn binary_trees() {
    println!("depth  gort ms  gc-arena  ratio     Box  ratio      Go  ratio");
    for depth in [12, 16, 20] {
        let nodes = trees::gort(depth);
        let checked = |run: fn(u32) -> usize| move || time(|| assert_eq!(run(depth), nodes));
        let [ours, arena, boxes] = race(
            3,
            [&mut checked(trees::gort), &mut checked(trees::gc_arena), &mut checked(trees::boxes)],
        );
        let beside = |peer: f64| format!("{:8.0}{:7.1}", peer * 1e3, peer / ours);
        let go = go("gc", &["trees", &depth.to_string()]).map_or(String::new(), |go| beside(go[0]));
        println!("{depth:5}{:9.0}  {}{}{go}", ours * 1e3, beside(arena), beside(boxes));
    }
}

fn marking() {
    use Linking::{Graph, List, Tree};
    println!("heap       MB  one marker ms  two markers  ratio");
    for (linking, megabytes) in
        [(Tree, 1), (Tree, 10), (Tree, 100), (Tree, 1000), (Graph, 100), (List, 100)]
    {
        let [mut one, mut two] =
            [1, 2].map(|markers| Worker::holding(megabytes * 1_000_000, linking, markers));
        let rounds = if matches!(linking, List) || megabytes > 100 { 3 } else { 15 };
        let [one, two] = race(rounds, [&mut || one.0.pause(), &mut || two.0.pause()]);
        let name = format!("{linking:?}");
        println!("{name:7}{megabytes:6}{:15.2}{:13.2}{:7.2}", one * 1e3, two * 1e3, one / two);
    }
}

/// Fifty 64-byte layouts take turns, and one object in a hundred joins a list.
fn use_layouts(each: usize) {
    let mut worker = Worker::new(Settings::default());
    // SAFETY: each survivor is linked from the rooted head before the next allocation.
    let elapsed = time(|| unsafe {
        let head = worker.alloc(worker.kind(8, 1), []);
        let _root = worker.0.heap().root(head);
        for pattern in 0..50 {
            let kind = worker.kind(64, pattern << 1 | 1);
            for index in 0..each {
                let object = worker.alloc(kind, []);
                if index % 100 == 0 {
                    object.as_ptr::<usize>().write(head.as_ptr::<usize>().replace(object.get()));
                }
            }
        }
    });
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap();
    println!("{} {}", peak.parse::<f64>().unwrap() / 1024.0, elapsed.as_secs_f64());
}

fn layouts() {
    println!("objects of each layout  gort MiB      ms  Go MiB      ms");
    for each in ["40000", "400000"] {
        let mut ours = Command::new(env::current_exe().unwrap());
        let peers = [numbers_from(ours.env(CHILD, each)), go("gc", &["layouts", each])];
        let columns =
            peers.iter().flatten().map(|peer| format!("{:8.1}{:8.0}", peer[0], peer[1] * 1e3));
        println!("{each:>22}  {}", String::from_iter(columns));
    }
}

fn main() {
    if let Ok(each) = env::var(CHILD) {
        return use_layouts(each.parse().unwrap());
    }
    let tables: [(_, fn()); _] =
        [("trees", binary_trees), ("marking", marking), ("layouts", layouts)];
    for (_, table) in tables.into_iter().filter(|(name, _)| wanted(name)) {
        table();
        println!();
    }
}
