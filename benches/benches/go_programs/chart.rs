//! The chart of the README: a bar for each program, from Go's speed to gort's, on a logarithmic scale.

use std::collections::BTreeMap;

const WIDTH: f64 = 720.0;
const ROW: f64 = 16.0;
const TOP: f64 = 56.0;
const TICKS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];

/// The name of each program, and Go's time over gort's.
#[derive(Default)]
pub struct Family(pub Vec<(String, f64)>);

impl Family {
    pub fn mean(&self) -> f64 {
        (self.0.iter().map(|(_, speed)| speed.ln()).sum::<f64>() / self.0.len() as f64).exp()
    }
}

fn x_of(speed: f64) -> f64 {
    350.0 + 105.0 * speed.clamp(TICKS[0], TICKS[TICKS.len() - 1]).log2()
}

fn text(x: f64, y: f64, style: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.0}' y='{y:.0}' {style}>{content}</text>\n")
}

fn bar(y: f64, name: &str, speed: f64) -> String {
    let (even, end) = (x_of(1.0), x_of(speed));
    let (left, width, colour) =
        (even.min(end), (end - even).abs(), if speed < 1.0 { "#c8553d" } else { "#2a7f9e" });
    format!(
        "<rect x='{left:.1}' y='{:.0}' width='{width:.1}' height='11' fill='{colour}'/>\n",
        y - 10.0
    ) + &text(100.0, y, "", name)
        + &text(even.max(end) + 4.0, y, "", &format!("{speed:.2}"))
}

pub fn draw(families: &BTreeMap<String, Family>) -> String {
    let (mut bars, mut y) = (String::new(), TOP);
    for (name, family) in families {
        bars += &text(12.0, y + ROW, "font-weight='bold'", &format!("{name} {:.2}", family.mean()));
        for (name, speed) in &family.0 {
            y += ROW;
            bars += &bar(y, name, *speed);
        }
        y += ROW / 2.0;
    }
    let tick = |speed: f64| {
        let (x, colour) = (x_of(speed), if speed == 1.0 { "#444" } else { "#ddd" });
        format!("<path d='M{x:.0} {TOP} V{y}' stroke='{colour}'/>\n")
            + &text(x, TOP - 6.0, "text-anchor='middle'", &format!("{speed}×"))
    };
    let title = "Go's time over gort's on the same source, with gort's compiling included. Bold: geometric means";
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{}{}{bars}</svg>\n",
        y + ROW,
        text(12.0, 22.0, "font-size='13'", title),
        TICKS.map(tick).concat(),
    )
}
