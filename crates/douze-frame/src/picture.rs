//! The shapes and the style that the pictures of plans and pools share.

use svg::Document;
use svg::node::element::{Group, Rectangle, Style, Text};

/// The height of a line of text, in pixels.
pub(crate) const LINE: f64 = 16.0;

const STYLE: &str =
    "text { font: 12px 'DejaVu Sans Mono', Menlo, Consolas, monospace; fill: #1f2328 }";

/// `content` on white, with a margin beyond its right and bottom edges.
pub(crate) fn document(content: Group, right: f64, bottom: f64) -> String {
    let (width, height) = ((right + LINE).ceil(), (bottom + LINE).ceil());
    let document = Document::new().set("width", width).set("height", height);
    let document = document.set("viewBox", (0, 0, width, height)).add(Style::new(STYLE));
    document.add(rectangle(0.0, 0.0, width, height, "#fff")).add(content).to_string()
}

pub(crate) fn rectangle(x: f64, y: f64, width: f64, height: f64, fill: &str) -> Rectangle {
    let placed = Rectangle::new().set("x", round(x)).set("y", round(y));
    placed.set("width", round(width)).set("height", round(height)).set("fill", fill)
}

pub(crate) fn text(content: &str, x: f64, y: f64, anchor: &str) -> Text {
    Text::new(printable(content)).set("x", round(x)).set("y", round(y)).set("text-anchor", anchor)
}

pub(crate) fn round(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

/// XML has no way to write most control characters, even escaped.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

pub(crate) fn bytes(count: u64) -> String {
    humansize::format_size(count, humansize::BINARY.decimal_places(1))
}
