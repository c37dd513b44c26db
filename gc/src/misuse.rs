//! Misuses that must not compile. Each has a twin that differs in one place and must run, so that
//! none can pass through a slip of the pen.

macro_rules! refused {
    ($($name:ident, $code:literal: $before:literal [$right:literal | $wrong:literal] $after:literal;)+) => {$(
        #[doc = refused!(@test "", $before, $right, $after)]
        #[doc = refused!(@test concat!("compile_fail,", $code), $before, $wrong, $after)]
        mod $name {}
    )+};
    (@test $kind:expr, $($part:literal),+) => {
        concat!("```", $kind, "\nuse gort_gc::*; let heap = Heap::new().unwrap();\n", $($part, " ",)+ "\n```")
    };
}

refused! {
    pointer_across_a_safepoint, "E0502":
        "heap.enter(|s| { let n = s.alloc(1);" ["" | "s.safepoint();"] "assert_eq!(*n, 1) });";
    reference_across_a_collection, "E0502":
        "heap.enter(|s| { let text: &str = Gc::get_ref(s.alloc_str(\"a\"));"
        ["" | "s.collect();"] "assert_eq!(text, \"a\") });";
    value_of_a_local_across_a_safepoint, "E0502":
        "heap.enter(|s| { let local = s.local(s.alloc(1)); let n = local.get(s);"
        ["" | "s.safepoint();"] "assert_eq!(*n, 1) });";
    guard_across_a_safepoint, "E0502":
        "heap.enter(|s| { let cell = s.alloc(GcRefCell::new(1)); let mut n = cell.borrow_mut(s);"
        ["" | "s.safepoint();"] "*n += 1 });";
    pointer_out_of_its_scope, "":
        "heap.enter(|s|" ["s.root(s.alloc(1))" | "s.alloc(1)"] ");";
    local_out_of_its_scope, "":
        "heap.enter(|s|" ["s.local(1).get(s)" | "s.local(1)"] ");";
    pointer_to_another_thread, "E0521":
        "heap.enter(|s| { let n = s.alloc(1); let n =" ["s.root(n)" | "n"]
        "; std::thread::scope(|threads| { threads.spawn(move || drop(n)); }) });";
    await_in_a_scope, "E0728":
        "drop(async {" ["heap.enter(|_| ()); async {}.await" | "heap.enter(|_| async {}.await)"] "});";
    cell_that_claims_a_longer_lifetime, "":
        "heap.enter(|s| { s.alloc(GcCell::<Option<Gc<" ["'_" | "'static"] ", u8>>>::new(None)); });";
    borrow_in_the_heap, "E0597":
        "let text = String::new(); heap.enter(|s| { s.alloc(" ["\"\"" | "text.as_str()"] "); });";
    field_that_is_not_traceable, "E0277":
        "#[derive(Trace)] struct Log(" ["#[trace(skip)]" | ""] "std::fs::File);";
    skipped_pointer, "E0521":
        "#[derive(Trace)] struct Hidden<'gc>(" ["" | "#[trace(skip)]"] "Gc<'gc, u8>);";
    skipped_field_that_is_not_send, "E0277":
        "#[derive(Trace)] struct Counted(#[trace(skip)]" ["std::sync::Arc<u8>" | "std::rc::Rc<u8>"] ");";
    pointer_in_a_plain_cell, "":
        "#[derive(Trace)] struct Slot<'gc>(" ["GcCell" | "std::cell::Cell"] "<Gc<'gc, u8>>);";
    destructor_beside_a_pointer, "E0119":
        "#[derive(Trace)] struct Peek<'gc>(Gc<'gc, u8>);"
        ["" | "impl Drop for Peek<'_> { fn drop(&mut self) {} }"] "";
    destructor_beside_a_parameter, "E0119":
        "#[derive(Trace)] struct Peek<T: Trace>(T);"
        ["" | "impl<T: Trace> Drop for Peek<T> { fn drop(&mut self) {} }"] "";
    union, "":
        "#[derive(Trace)]" ["struct" | "union"] "Either { a: u8, b: u16 }";
    unsynchronised_cell_in_a_shared_scope, "E0277":
        "let root = heap.enter(|s| s.root(s.alloc(s.alloc(" ["GcMutex" | "GcCell"]
        "::new(1))))); heap.enter_shared(|s| { root.get(s); });";
}
