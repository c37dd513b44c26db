//! What embedding leaves in the process. It is one test, so that nothing else uses the process.

use std::time::{Duration, Instant};

use gort::embed::{Compiler, Error, HostPackage, Options};

fn status(field: &str) -> usize {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

fn count(folder: &str) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

const SOURCE: &str = "package plugin
    import (`host`; `os`)
    var kept []any
    func Run() {
        pipe, _, _ := os.Pipe()
        done := make(chan bool)
        go pipe.Read(make([]byte, 1))
        go host.Hang()
        go func() { for range 500 { kept = append(kept, map[int][999]int{1: {}}) }; done <- true; for {} }()
        <-done
    }
    func Channels() { for size := 0; ; size = (size + 5) % 80 {
        channel := make(chan int, size)
        for range size { channel <- 1 }
        kept = append(kept, channel)
    } }";

#[test]
fn limits_hold_and_nothing_is_left() {
    let threads = count("/proc/self/task");
    let host = HostPackage::new("host").async_function("Hang", std::future::pending::<()>);
    let compile = || Compiler::new().host(host.clone()).source(SOURCE).unwrap();

    let glutton = compile().instantiate(Options::new().max_memory(100 << 20)).unwrap();
    let before = status("VmRSS:");
    let outcome = glutton.function::<fn()>("Channels").unwrap().call();
    assert!(matches!(outcome, Err(Error::MemoryLimit { .. })));
    assert!(status("VmHWM:") - before < 110 << 10, "{} KiB", status("VmHWM:") - before);
    drop(glutton);

    let usage = |cycles| {
        for _ in 0..cycles {
            let instance = compile().instantiate(Options::new()).unwrap();
            instance.function::<fn()>("Run").unwrap().call().unwrap();
        }
        // A thread that was waiting for a pipe leaves within a fifth of a second.
        let start = Instant::now();
        while count("/proc/self/task") > threads {
            assert!(start.elapsed() < Duration::from_secs(30), "a thread is left");
            std::thread::sleep(Duration::from_millis(10));
        }
        let mappings = std::fs::read_to_string("/proc/self/maps").unwrap().lines().count();
        (status("VmRSS:"), mappings, count("/proc/self/fd"))
    };
    let (early, late) = (usage(10), usage(40));
    // A leak would be 4 MiB and several mappings for each cycle. The allocator keeps a few arenas.
    assert!(late.0 < early.0 + (40 << 10) && late.1 < early.1 + 40, "{early:?}, {late:?}");
    assert_eq!(early.2, late.2);
}
