use crate::{assert_main, failure};

/// A `main` that runs `work(n)` for n from 8 down to 1 in goroutines, and returns `@count`.
fn with_workers(work: &str, meanwhile: &str) -> String {
    format!(
        "global @count: i64
         global @group: i64
         global @gate: i64
         global @other: i64
         global @flag: i64

         func bump() {{
           count: i64 = load @count, 0
           gosched
           count = add count, 1
           store @count, 0, count
           return
         }}

         func work(n: i64) {{
           left: i64 = move 50
           jump again
         again:
           {}
           left = sub left, 1
           branch left, again, done
         done:
           group_add @group, -1
           return
         }}

         export func main() -> i64 {{
           n: i64 = move 8
           group_add @group, n
           jump again
         again:
           go @work, n
           n = sub n, 1
           branch n, again, done
         done:
           {}
           group_wait @group
           count: i64 = load @count, 0
           return count
         }}",
        work.replace("; ", "\n"),
        meanwhile.replace("; ", "\n"),
    )
}

#[test]
fn a_mutex_excludes() {
    assert_main(
        &with_workers(
            "lock @gate; call @bump; taken: i8 = try_lock @gate; free: i8 = eq taken, 0_i8; check free, 1, 0, 0; unlock @gate",
            "",
        ),
        &[400],
    );
}

#[test]
fn readers_see_no_writer() {
    let work = "write_lock @gate; call @bump; write_unlock @gate; read_lock @gate; before: i64 = load @count, 0; \
                gosched; after: i64 = load @count, 0; same: i8 = eq before, after; check same, 1, before, after; \
                read_unlock @gate";
    assert_main(&with_workers(work, ""), &[400]);
}

#[test]
fn once_runs_once_and_the_others_wait_for_it() {
    let work = "first: i8 = once_begin @gate; branch first, run, ran; run:; sleep 2000000; call @bump; once_end @gate; \
                jump ran; ran:; count: i64 = load @count, 0; check count, 1, 0, 0";
    assert_main(&with_workers(work, ""), &[1]);
}

/// Each goroutine waits until the flag is its own number, and then passes the turn on.
#[test]
fn a_cond_passes_turns_around() {
    let work = "lock @gate; jump test; test:; flag: i64 = load @flag, 0; mine: i8 = eq flag, n; branch mine, turn, wait; \
                wait:; ticket: i64 = cond_ticket @other; unlock @gate; cond_wait @other, ticket; lock @gate; jump test; \
                turn:; call @bump; flag = and n, 7; flag = add flag, 1; store @flag, 0, flag; cond_broadcast @other; unlock @gate";
    assert_main(
        &with_workers(
            work,
            "lock @gate; store @flag, 0, 1; unlock @gate; cond_signal @other; cond_broadcast @other",
        ),
        &[400],
    );
}

#[test]
fn misusing_a_lock_is_reported_as_in_go() {
    let with = |body: &str| {
        failure(&format!("global @w: i64\nexport func main() {{\n{body}\n return\n}}"))
    };
    assert!(
        with("unlock @w")
            .starts_with("fatal error: sync: unlock of unlocked mutex\n\nmain(...)\n\t<ir>:3")
    );
    assert!(
        with("write_lock @w\n read_unlock @w")
            .starts_with("fatal error: sync: RUnlock of unlocked RWMutex")
    );
    assert!(
        with("read_lock @w\n write_unlock @w")
            .starts_with("fatal error: sync: Unlock of unlocked RWMutex")
    );
    assert!(with("group_add @w, -1").starts_with("panic: negative WaitGroup counter"));
}
