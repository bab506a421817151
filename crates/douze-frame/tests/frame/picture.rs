//! The SVG picture.

use douze::ResourceStates as S;
use roxmltree::Document;

use crate::*;

fn texts(svg: &Document, tag: &str) -> Vec<String> {
    let elements = svg.descendants().filter(|node| node.has_tag_name(tag));
    elements.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}

#[test]
fn blocks_sit_at_their_offsets_and_passes_and_each_is_named() {
    let mut frame = Frame::new();
    let large = frame.transient("large", buffer(63 * MIB));
    let thin = frame.transient("thin", buffer(MIB));
    frame.pass("first").writes(large, S::COPY_DEST);
    frame.pass("second").reads(large, S::COPY_SOURCE).writes(thin, S::COPY_DEST);

    let picture = lay_out(&frame).unwrap().to_svg();
    let svg = Document::parse(&picture).unwrap();
    let blocks = svg.descendants().filter(|node| node.has_tag_name("title"));
    let edges = blocks.map(|title| {
        ["x", "y", "width", "height"]
            .map(|name| title.parent().unwrap().attribute(name).unwrap().parse::<f64>().unwrap())
    });
    let [[x0, y0, w0, h0], [x1, y1, w1, h1]] = edges.collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((x1, w1), (x0 + w0 / 2.0, w0 / 2.0));
    assert!((y1 + h1 - y0).abs() < 0.2 && (h0 / h1 - 63.0).abs() < 1.0);

    for expected in ["first", "second", "large", "thin: 1 MiB at 63 MiB, from second to second"] {
        assert!(texts(&svg, "text").iter().any(|text| text == expected), "{expected}");
    }
}

#[test]
fn markup_in_a_name_stays_text() {
    let name = "</text><script>\"a\" & 'b'</script>";
    let mut frame = Frame::new();
    let transient = frame.transient(name, target());
    frame.pass("bell\u{7}]]>").writes(transient, S::RENDER_TARGET);

    let picture = lay_out(&frame).unwrap().to_svg();
    let svg = Document::parse(&picture).unwrap();
    assert!(texts(&svg, "text").iter().any(|text| text == name));
    assert_eq!(texts(&svg, "script"), [""; 0]);
}

#[test]
fn an_empty_frame_still_makes_a_picture() {
    let picture = lay_out(&Frame::new()).unwrap().to_svg();
    let svg = Document::parse(&picture).unwrap();
    assert_eq!(texts(&svg, "text")[0], "0 B of transients in 0 B of memory");
}
