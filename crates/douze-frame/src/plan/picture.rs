//! Draws a layout as SVG: memory offset against pass.

use douze::{HeapCategory, ResourceFlags};
use svg::Node;
use svg::node::element::{Group, Line, Title};

use super::layout::{HeapLayout, Layout, Placement};
use crate::picture::{LINE, bytes, document, printable, rectangle, round, text};

// Lengths are in pixels. The font is monospaced, so that the width of a name is known.
const CHARACTER: f64 = 7.3;
const LEFT: f64 = 84.0;
const PLOT_WIDTH: f64 = 880.0;
const PLOT_HEIGHT: f64 = 420.0;
const MIN_COLUMN: f64 = 18.0;

/// The name and colour of each kind of transient.
const KINDS: [(&str, &str); 4] = [
    ("render target", "#a5cdf2"),
    ("depth target", "#cdb8ec"),
    ("other texture", "#a9dfbf"),
    ("buffer", "#f8d49a"),
];

impl Layout {
    /// A picture of each heap, with passes from left to right and offsets from the bottom up.
    /// Transients too small for their names are listed below it.
    pub fn to_svg(&self) -> String {
        let column = (PLOT_WIDTH / self.pass_names.len().max(1) as f64).floor().max(MIN_COLUMN);
        let mut canvas = Canvas { layout: self, column, content: Group::new(), right: 0.0, y: 0.0 };
        let (aliased, unaliased) = (bytes(self.heap_bytes()), bytes(self.unaliased_bytes()));
        canvas.line(&format!("{unaliased} of transients in {aliased} of memory"));
        canvas.key();
        for (index, heap) in self.heaps().iter().enumerate() {
            canvas.heap(index, heap);
        }
        document(canvas.content, canvas.right, canvas.y)
    }
}

/// Draws from the top down, and keeps how far the picture reaches.
struct Canvas<'a> {
    layout: &'a Layout,
    column: f64,
    content: Group,
    right: f64,
    y: f64,
}

impl Canvas<'_> {
    fn line(&mut self, line: &str) {
        self.y += LINE * 1.25;
        self.right = self.right.max(LEFT + width_of(line));
        self.content.append(text(line, LEFT, self.y, "start"));
    }

    fn key(&mut self) {
        self.y += LINE * 1.25;
        let mut x = LEFT;
        for (name, colour) in KINDS {
            self.content.append(rectangle(x, self.y - 10.0, 12.0, 12.0, colour));
            self.content.append(text(name, x + LINE, self.y, "start"));
            x += width_of(name) + 2.0 * LINE;
        }
        self.right = self.right.max(x);
    }

    fn heap(&mut self, index: usize, heap: &HeapLayout) {
        let (size, peak) = (heap.desc.size_in_bytes, heap.peak_live_bytes);
        self.y += LINE / 2.0;
        self.line(&format!("Heap {index}: {}, with at most {} live", bytes(size), bytes(peak)));

        let (top, width) = (self.y + LINE, self.column * self.layout.pass_names.len() as f64);
        let y_of = |offset: u64| top + PLOT_HEIGHT * (1.0 - offset as f64 / size.max(1) as f64);
        self.right = self.right.max(LEFT + width);
        self.content.append(rectangle(LEFT, top, width, PLOT_HEIGHT, "#f6f8fa"));
        for boundary in 0..=self.layout.pass_names.len() {
            let x = LEFT + self.column * boundary as f64;
            self.content.append(rule((x, top), (x, top + PLOT_HEIGHT)));
        }
        let step = (size / 8).next_power_of_two();
        for offset in (0..=size / step).map(|tick| tick * step) {
            let y = y_of(offset);
            self.content.append(rule((LEFT - 4.0, y), (LEFT + width, y)));
            self.content.append(text(&bytes(offset), LEFT - 8.0, y + 4.0, "end"));
        }

        let mut unnamed = Vec::new();
        for (_, placement) in self.layout.placements().filter(|(_, each)| each.heap == index) {
            let end = placement.offset + placement.info.size_in_bytes;
            if !self.block(placement, y_of(end), y_of(placement.offset)) {
                unnamed.push(placement);
            }
        }
        self.y = top + PLOT_HEIGHT;
        self.pass_names();
        for placement in unnamed {
            self.line(&self.describe(placement));
        }
    }

    /// Draws one transient, and says whether its name fitted.
    fn block(&mut self, placement: &Placement, top: f64, bottom: f64) -> bool {
        let left = LEFT + self.column * placement.first.0 as f64;
        let width = self.column * (placement.last.0 - placement.first.0 + 1) as f64;
        let shape = rectangle(left, top, width, (bottom - top).max(1.0), colour(placement));
        let tooltip = Title::new(printable(&self.describe(placement)));
        self.content.append(shape.set("stroke", "#57606a").set("stroke-width", 0.75).add(tooltip));

        let fits = bottom - top >= 12.0 && width >= width_of(&placement.name) + 4.0;
        if fits {
            let (x, y) = (left + width / 2.0, (top + bottom) / 2.0 + 4.0);
            self.content.append(text(&placement.name, x, y, "middle"));
        }
        fits
    }

    /// Writes each pass's name under its column, turned on its side unless all fit across.
    fn pass_names(&mut self) {
        let names = &self.layout.pass_names;
        let longest = names.iter().map(|name| width_of(name)).fold(0.0, f64::max);
        let across = longest + 4.0 <= self.column;
        for (index, name) in names.iter().enumerate() {
            let (x, y) = (LEFT + self.column * (index as f64 + 0.5), self.y + LINE);
            self.content.append(if across {
                text(name, x, y, "middle")
            } else {
                let turn = format!("translate({} {}) rotate(-90)", x + 4.0, self.y + 6.0);
                text(name, 0.0, 0.0, "end").set("transform", turn)
            });
        }
        self.y += if across { LINE * 1.5 } else { longest + LINE / 2.0 };
    }

    fn describe(&self, Placement { name, offset, info, first, last, .. }: &Placement) -> String {
        let (size, offset, names) =
            (bytes(info.size_in_bytes), bytes(*offset), &self.layout.pass_names);
        format!("{name}: {size} at {offset}, from {} to {}", names[first.0], names[last.0])
    }
}

fn colour(Placement { desc, .. }: &Placement) -> &'static str {
    let kind = match desc.category() {
        HeapCategory::Targets if desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL) => 1,
        HeapCategory::Targets => 0,
        HeapCategory::OtherTextures => 2,
        HeapCategory::Buffers => 3,
    };
    KINDS[kind].1
}

fn rule((x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> Line {
    let line = Line::new().set("x1", x1).set("y1", round(y1)).set("x2", x2).set("y2", round(y2));
    line.set("stroke", "#d8dee4")
}

fn width_of(text: &str) -> f64 {
    unicode_width::UnicodeWidthStr::width(text) as f64 * CHARACTER
}
