//! `douze demo`.

use std::collections::HashMap;
use std::fs;
use std::io::Cursor;
use std::ops::Range;

use dds::DataRegion;
use dds::header::Header;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, Pixel, Rgb, Rgba, RgbaImage};
use tempfile::TempDir;

use crate::common::{assert_valid, validated};
use crate::*;

fn demo_on(name: &str, bytes: &[u8]) -> (Command, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let mut command = douze(["demo", name]);
    command.current_dir(&folder);
    (command, folder)
}

/// What the demo prints and draws for a file.
fn run(name: &str, bytes: &[u8]) -> (String, RgbaImage) {
    let (mut command, folder) = demo_on(name, bytes);
    command.args(["--size", "400x224"]);
    (printed(&mut command), image::open(folder.path().join("demo.png")).unwrap().into_rgba8())
}

fn noise(width: u32, height: u32) -> RgbaImage {
    let mut image = RgbaImage::new(width, height);
    fastrand::Rng::with_seed(1).fill(&mut image);
    image
}

fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A DDS file whose texels are random bits.
fn dds_file(header: &Header) -> Vec<u8> {
    let mut texels = vec![0; dds::DataLayout::from_header(header).unwrap().data_len() as usize];
    fastrand::Rng::with_seed(2).fill(&mut texels);
    let mut file = Vec::new();
    header.write(&mut file).unwrap();
    [file, texels].concat()
}

/// Red, green, blue and yellow quarters, in reading order.
const QUARTERS: [[u8; 3]; 4] = [[200, 30, 30], [30, 200, 30], [30, 30, 200], [200, 200, 30]];

fn quarters(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        Rgb(QUARTERS[(2 * (2 * y / height) + 2 * x / width) as usize]).to_rgba()
    })
}

fn is_near(pixel: &Rgba<u8>, color: [u8; 3]) -> bool {
    (0..3).all(|channel| pixel[channel].abs_diff(color[channel]) <= 16)
}

/// The place of `color` in the middle of the frame, where the picture stands.
fn extent_of(frame: &RgbaImage, color: [u8; 3]) -> [Range<u32>; 2] {
    let middle = frame.width() / 4..frame.width() * 3 / 4;
    let found = frame
        .enumerate_pixels()
        .filter(|(x, _, pixel)| middle.contains(x) && is_near(pixel, color));
    let (xs, ys): (Vec<_>, Vec<_>) = found.map(|(x, y, _)| (x, y)).unzip();
    [xs, ys].map(|all| *all.iter().min().expect("the colour shows")..all.iter().max().unwrap() + 1)
}

/// Asserts that the frame shows [`quarters`] in their own colours, upright and in their shape.
#[track_caller]
fn assert_shows_quarters(frame: &RgbaImage, width: u32, height: u32) {
    let [red, green, blue, yellow] = QUARTERS.map(|color| extent_of(frame, color));
    assert!(red[0].end <= green[0].start && blue[0].end <= yellow[0].start);
    assert!(red[1].end <= blue[1].start && green[1].end <= yellow[1].start);

    let shown = [0, 1].map(|axis| (yellow[axis].end - red[axis].start) as f32);
    let scale = shown[0].max(shown[1]) / width.max(height) as f32;
    let errors = [shown[0] - scale * width as f32, shown[1] - scale * height as f32];
    assert!(errors.iter().all(|error| error.abs() < 3.0), "{width}x{height} shows as {shown:?}");
    assert!(shown[0].max(shown[1]) > 80.0, "{shown:?} is too small");
}

/// The largest mean difference, out of 255, over the squares of this side.
fn worst_difference(frame: &RgbaImage, reference: &RgbaImage, side: u32) -> f32 {
    let mut squares = HashMap::<_, (u32, u32)>::new();
    for ((x, y, pixel), expected) in frame.enumerate_pixels().zip(reference.pixels()) {
        let (sum, count) = squares.entry((x / side, y / side)).or_default();
        *sum += (0..3)
            .map(|channel| u32::from(pixel[channel].abs_diff(expected[channel])))
            .sum::<u32>();
        *count += 3;
    }
    squares.values().map(|&(sum, count)| sum as f32 / count as f32).fold(0.0, f32::max)
}

/// The generated picture's frame at the reference's size, under the validation layer.
fn validated_frame(options: &[&str]) -> (String, RgbaImage, TempDir) {
    let folder = TempDir::new().unwrap();
    let mut command = douze(["demo", "--size", "480x272"]);
    let Output { status, stdout, stderr } =
        validated(command.args(options).current_dir(&folder)).output().unwrap();
    let text = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(status.success(), "{text}");
    assert_valid(&text);
    (text, image::open(folder.path().join("demo.png")).unwrap().into_rgba8(), folder)
}

/// To replace the reference, run `douze demo --size 480x272` on lavapipe.
#[test]
fn the_frame_agrees_with_its_reference() {
    let reference = image::load_from_memory(include_bytes!("reference.png")).unwrap().into_rgba8();
    let (_, frame, _) = validated_frame(&[]);
    assert_eq!(frame.dimensions(), reference.dimensions());

    let [overall, local] = [u32::MAX, 8].map(|side| worst_difference(&frame, &reference, side));
    println!("The mean difference is {overall:.2}, and {local:.2} in the worst 8x8 square.");
    assert!(overall <= 1.0 && local <= 6.0);
}

#[test]
fn aliasing_saves_memory_and_changes_no_pixel() {
    let (aliased_text, aliased, folder) = validated_frame(&[]);
    let (apart_text, apart, _) = validated_frame(&["--no-aliasing", "--barriers"]);
    assert!(aliased == apart);

    let percent_saved = |text: &str| -> u32 {
        let line = text.lines().find(|line| line.trim().starts_with("saved")).unwrap();
        line.split(['(', '%']).nth(1).unwrap().parse().unwrap()
    };
    assert!(percent_saved(&aliased_text) > 0 && percent_saved(&apart_text) == 0);
    assert_has(&aliased_text, &["Device: ", "came back unchanged", "which --barriers lists"]);
    assert!(!aliased_text.contains("COMPUTE_SHADER"));
    assert_has(&apart_text, &["on the COMPUTE queue\n", "COMPUTE_SHADER"]);
    let plan = fs::read_to_string(folder.path().join("demo-plan.svg")).unwrap();
    assert_has(&plan, &["<svg", "shadow map", "tone map"]);
}

#[test]
fn a_picture_of_any_shape_shows_upright_and_undistorted() {
    for (width, height) in [(64, 64), (301, 97), (90, 400), (4200, 350)] {
        assert_shows_quarters(&run("in.png", &png(&quarters(width, height))).1, width, height);
    }
}

#[test]
fn the_smallest_and_the_thinnest_pictures_and_frames_are_no_error() {
    for (width, height, frame, texture) in [
        (1, 1, "1x1", "picture 1x1 "),
        (20_001, 2, "3X200", "20001x2, scaled to 2500x1 "),
        (1, 17_000, "4096 x 1", "1x17000, scaled to 1x2125 "),
    ] {
        let (mut command, _folder) = demo_on("in.png", &png(&noise(width, height)));
        assert_has(&printed(command.args(["--size", frame])), &[texture]);
    }
}

#[test]
fn a_transparent_picture_shows_the_backing_and_not_its_hidden_colour() {
    let (_, frame) = run("in.png", &png(&RgbaImage::from_pixel(8, 8, Rgba([255, 0, 0, 0]))));
    assert!(is_near(&frame[(200, 100)], [128; 3]), "{:?}", frame[(200, 100)]);
}

#[test]
fn a_photograph_is_turned_upright_whatever_its_file_is_called() {
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    let on_its_side = DynamicImage::from(quarters(64, 128)).rotate270().into_rgb8();
    on_its_side.write_with_encoder(encoder).unwrap();
    assert_shows_quarters(&run("été 2.PNG", &jpeg).1, 64, 128);
}

#[test]
fn a_dds_file_keeps_its_blocks_where_they_can_be_sampled_and_is_decoded_otherwise() {
    use dds::Format::*;
    for (format, width, height, mips, texture) in [
        (BC1_UNORM, 128, 64, true, "BC1_UNORM_SRGB, mips: 8"),
        (BC3_UNORM, 40, 72, true, "BC3_UNORM_SRGB, mips: 7"),
        (BC1_UNORM, 64, 64, false, "R8G8B8A8_UNORM_SRGB, mips: 7"),
        (BC1_UNORM, 65, 63, true, "BC1_UNORM_SRGB, mips: 7"),
        (BC3_UNORM_PREMULTIPLIED_ALPHA, 64, 32, true, "R8G8B8A8_UNORM_SRGB"),
        (B5G6R5_UNORM, 90, 50, true, "R8G8B8A8_UNORM_SRGB"),
    ] {
        let header = Header::new_image(width, height, format);
        let (header, mut file) = (if mips { header.with_mipmaps() } else { header }, Vec::new());
        let mut encoder = dds::Encoder::new(&mut file, format, &header).unwrap();
        encoder.mipmaps.generate = true;
        let (source, size) = (quarters(width, height), header.size());
        encoder
            .write_surface(dds::ImageView::new(&source, size, dds::ColorFormat::RGBA_U8).unwrap())
            .unwrap();
        encoder.finish().unwrap();

        let (text, frame) = run("in.dds", &file);
        assert_has(&text, &[&format!("{width}x{height} {texture}")]);
        assert_shows_quarters(&frame, width, height);
    }
}

#[test]
fn a_file_that_cannot_be_shown_gives_one_line_and_no_output() {
    let whole = png(&noise(16, 16));
    let compressed = dds_file(&Header::new_image(16, 16, dds::Format::BC1_UNORM));
    let mut jpeg = Vec::new();
    JpegEncoder::new(&mut jpeg).encode_image(&noise(64, 64)).unwrap();
    // A comment segment that holds the bytes of an end marker.
    let commented = [&jpeg[..2], &[0xFF, 0xFE, 0, 4, 0xFF, 0xD9], &jpeg[2..]].concat();
    let mut wide = whole.clone();
    wide[16..20].copy_from_slice(&i32::MAX.to_be_bytes()); // The width in its header.
    let mut huge = Vec::new();
    Header::new_image(1 << 15, 1 << 15, dds::Format::BC1_UNORM).write(&mut huge).unwrap();
    for (name, bytes, cause) in [
        ("empty.png", &[][..], "empty.png"),
        ("cut.png", &whole[..whole.len() / 2], "cut.png"),
        ("cut.jpg", &jpeg[..jpeg.len() / 2], "ends before its picture does"),
        ("commented.jpg", &commented[..jpeg.len() / 2], "ends before its picture does"),
        ("notes\n.txt", b"hello", "not a PNG, JPEG or DDS"),
        ("moving.png", b"GIF89a", "it is Gif"),
        ("cut.dds", &compressed[..compressed.len() - 1], "it is cut short"),
        ("huge.dds", &huge, "32768x32768 is past the limit"),
        ("long.png", &png(&RgbaImage::new((1 << 18) + 1, 1)), "past the limit"),
        ("wide.png", &wide, "2147483647x16 is past the limit"),
        ("fog.dds", &dds_file(&Header::new_volume(4, 4, 4, dds::Format::BC4_UNORM)), "3D"),
    ] {
        let (mut command, folder) = demo_on(name, bytes);
        assert_has(&refusal(&mut command), &[cause]);
        assert!(!folder.path().join("demo.png").exists());
    }
    assert_has(&refusal(&mut douze(["demo", "missing.png"])), &["missing.png"]);
}

#[test]
fn the_output_never_replaces_the_input_or_poses_as_another_format() {
    let input = png(&noise(4, 4));
    let (mut command, folder) = demo_on("demo.png", &input);
    assert_has(&refusal(&mut command), &["is the input too"]);
    assert_eq!(fs::read(folder.path().join("demo.png")).unwrap(), input);

    for (output, cause) in [("out.jpg", "writes PNG"), ("nowhere/out.png", "cannot write")] {
        let (mut command, _folder) = demo_on("in.png", &input);
        assert_has(&refusal(command.args(["--size", "8x8", "--output", output])), &[cause]);
    }
}

#[test]
fn the_plan_replaces_neither_the_input_nor_the_picture() {
    for (options, cause) in [
        (&["--plan", "./in"][..], "is the input too"),
        (&["--plan", "out", "--output", "./out"], "is the picture too"),
        (&["--plan", "sub/../out", "--output", "out"], "is the picture too"),
        (&["--plan", "plan.png"], "the plan is SVG"),
    ] {
        let (mut command, folder) = demo_on("in", &png(&noise(4, 4)));
        fs::create_dir(folder.path().join("sub")).unwrap();
        assert_has(&refusal(command.args(options)), &[cause]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_plan_does_not_replace_the_picture_through_a_link_that_led_nowhere() {
    let (mut command, folder) = demo_on("in.png", &png(&noise(4, 4)));
    std::os::unix::fs::symlink("demo.png", folder.path().join("link")).unwrap();
    assert_has(
        &refusal(command.args(["--size", "8x8", "--plan", "link"])),
        &["is the picture too"],
    );
    image::open(folder.path().join("demo.png")).unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn a_picture_can_come_through_a_pipe() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, &png(&noise(5, 3))).unwrap();
    drop(writer);
    let (mut command, folder) =
        (douze(["demo", "/dev/stdin", "--size", "8x8"]), TempDir::new().unwrap());
    assert_has(&printed(command.stdin(reader).current_dir(&folder)), &["picture 5x3 "]);
}

#[test]
fn a_size_out_of_range_is_refused_with_the_range() {
    for size in ["0x10", "4097x10", "720p"] {
        let Output { status, stderr, .. } = douze(["demo", "--size", size]).output().unwrap();
        assert_eq!(status.code(), Some(2));
        assert_has(&String::from_utf8_lossy(&stderr), &["from 1 to 4096"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_window_with_no_display_is_refused_before_anything_is_written() {
    let (mut command, folder) = demo_on("in.png", &png(&noise(4, 4)));
    assert_has(&refusal(command.arg("--window").env_remove("DISPLAY")), &["no display"]);
    assert!(!folder.path().join("demo.png").exists());
}
