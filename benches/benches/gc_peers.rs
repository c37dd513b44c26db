//! The Collector tables of docs/performance.md. Name `trees`, `marking` or `layouts` to get one.

mod gc_work;

use gc_work::{Linking, Worker, trees};
use gort::gc::Settings;
use gort_benches::peers::{go, numbers_from, race, time, wanted};
use std::env;
use std::process::Command;

/// Runs some work in a process of its own, so that it has its own peak memory and finds the system
/// allocator unfragmented. Gives the numbers that it prints.
fn alone(work: &str, size: &str) -> Vec<f64> {
    numbers_from(Command::new(env::current_exe().unwrap()).args(["--alone", work, size])).unwrap()
}

fn time_trees(run: fn(u32) -> usize, depth: u32) {
    let mut nodes = 0;
    let [seconds] = race(3, [&mut || time(|| nodes = run(depth))]);
    println!("{seconds} {nodes}");
}

fn binary_trees() {
    println!("depth  gort ms  gc-arena  ratio     Box  ratio      Go  ratio");
    for depth in ["12", "16", "20"] {
        let [ours, arena, boxes] = ["gort", "gc-arena", "box"].map(|work| alone(work, depth));
        assert!(ours[1] == arena[1] && ours[1] == boxes[1], "all count the same nodes");
        let peers = [Some(arena), Some(boxes), go("gc", &["trees", depth])];
        let beside = |peer: &Vec<f64>| format!("{:8.0}{:7.1}", peer[0] * 1e3, peer[0] / ours[0]);
        println!(
            "{depth:>5}{:9.0}  {}",
            ours[0] * 1e3,
            String::from_iter(peers.iter().flatten().map(beside))
        );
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
fn use_layouts(each: u32) {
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
        let peers = [Some(alone("layouts", each)), go("gc", &["layouts", each])];
        let columns =
            peers.iter().flatten().map(|peer| format!("{:8.1}{:8.0}", peer[0], peer[1] * 1e3));
        println!("{each:>22}  {}", String::from_iter(columns));
    }
}

fn main() {
    if let [_, flag, work, size] = &Vec::from_iter(env::args())[..]
        && flag == "--alone"
    {
        let size = size.parse().unwrap();
        return match work.as_str() {
            "gort" => time_trees(trees::gort, size),
            "gc-arena" => time_trees(trees::gc_arena, size),
            "box" => time_trees(trees::boxes, size),
            _ => use_layouts(size),
        };
    }
    let tables: [(_, fn()); _] =
        [("trees", binary_trees), ("marking", marking), ("layouts", layouts)];
    for (_, table) in tables.into_iter().filter(|(name, _)| wanted(name)) {
        table();
        println!();
    }
}
