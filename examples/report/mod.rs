//! How the examples print: a table with notes, or one JSON object a row under `--json`.

#![allow(dead_code, reason = "each example uses a part")]

use serde_json::Value;

/// Whether `--json` was given. Any other argument ends the example with its usage.
pub fn wants_json() -> bool {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some(unknown) = arguments.iter().find(|argument| *argument != "--json") {
        eprintln!("unknown argument {unknown:?}: the only option is --json");
        std::process::exit(2);
    }
    !arguments.is_empty()
}

/// Prints text that only a person wants.
pub fn note(text: impl std::fmt::Display) {
    if !wants_json() {
        println!("{text}\n");
    }
}

/// Prints JSON objects that all have the same fields.
pub fn rows(rows: &[Value]) {
    if wants_json() {
        return rows.iter().for_each(|row| println!("{row}"));
    }
    let Some(Value::Object(first)) = rows.first() else {
        return;
    };
    let mut lines = vec![String::new(); rows.len() + 1];
    for (field, sample) in first {
        let mut cells = vec![field.clone()];
        cells.extend(rows.iter().map(|row| cell(&row[field])));
        let width = cells.iter().map(|cell| cell.chars().count()).max();
        let width = width.unwrap_or_default();
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &match sample {
                Value::Number(_) => format!("{cell:>width$}  "),
                _ => format!("{cell:<width$}  "),
            };
        }
    }
    lines.iter().for_each(|line| println!("{}", line.trim_end()));
    println!();
}

/// Rounds a measurement to the digits that mean something.
pub fn round(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// Runs an example. An error is printed as a sentence, and ends it with status 1.
pub fn main(example: fn() -> Result<(), Box<dyn std::error::Error>>) {
    wants_json();
    if let Err(error) = example() {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

/// Both values of a toggle, or only the `chosen` one if its variable is set.
pub fn both_unless_set<T>(variable: &str, chosen: T, both: [T; 2]) -> Vec<T> {
    let is_set = std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    if is_set { vec![chosen] } else { both.into() }
}
