//! How the built-in `print` spells a float.

use gort_runtime::Extern;

pub(crate) fn float_printer() -> Extern {
    let print_float = |buffer: *mut u8, number: f64, bits: i64| {
        let text = shortest(number, bits == 32);
        // SAFETY: the buffer has 32 bytes, and no float needs more than 24.
        unsafe { buffer.copy_from(text.as_ptr(), text.len()) };
        text.len()
    };
    Extern::new("print_float", print_float).quick().borrowing()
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
