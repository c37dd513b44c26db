//! The host's part in the built-in `print`.

use std::io::Write;

use gort_runtime::Extern;

pub(crate) fn externs() -> [Extern; 2] {
    let print = |text: *mut u8, len: usize| {
        // SAFETY: it is a Go string that is not empty.
        let text = (len > 0).then(|| unsafe { std::slice::from_raw_parts(text, len) });
        _ = std::io::stderr().write_all(text.unwrap_or_default());
    };
    let print_float = |buffer: *mut u8, number: f64, bits: i64| {
        let text = shortest(number, bits == 32);
        // SAFETY: the buffer has 32 bytes, and no float needs more than 24.
        unsafe { buffer.copy_from(text.as_ptr(), text.len()) };
        text.len()
    };
    [Extern::new("print", print), Extern::new("print_float", print_float).quick()]
}

/// As `%g` has it.
fn shortest(number: f64, is_single: bool) -> String {
    let (plain, scientific) = match is_single {
        true => (format!("{}", number as f32), format!("{:e}", number as f32)),
        false => (format!("{number}"), format!("{number:e}")),
    };
    match scientific
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
    {
        Some((_, -4..6)) => plain,
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if number.is_nan() => "NaN".into(),
        None => (if number > 0.0 { "+Inf" } else { "-Inf" }).into(),
    }
}
