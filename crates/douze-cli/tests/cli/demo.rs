//! `douze demo`.

use std::fs;
use std::io::Cursor;

use dds::DataRegion;
use dds::header::Header;
use image::codecs::jpeg::JpegEncoder;
use image::{GenericImageView, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use tempfile::TempDir;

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

#[test]
fn with_no_arguments_it_draws_a_picture_and_prints_its_barriers() {
    let folder = TempDir::new().unwrap();
    let text = printed(douze(["demo"]).current_dir(&folder));
    assert_has(&text, &["Device: ", "COPY_DEST -> COPY_SOURCE\nVulkan ", "came back unchanged"]);

    let image = image::open(folder.path().join("demo.png")).unwrap().into_rgba8();
    let colours: std::collections::HashSet<_> = image.pixels().collect();
    assert!(colours.len() > 100, "only {} colours", colours.len());
}

#[test]
fn a_png_of_any_size_comes_back_exactly() {
    for (width, height) in [(1, 1), (3, 700), (513, 514), (20_001, 2), (1, 17_000)] {
        let input = noise(width, height);
        let (_, output) = run("in.png", &png(&input));
        assert!(output.view(0, 0, width, height).to_image() == input, "{width}x{height}");
    }
}

#[test]
fn the_mips_stand_to_the_right_of_the_picture() {
    let stripes = RgbaImage::from_fn(8, 8, |x, _| Rgba([200 * (x % 2) as u8, 0, 0, 255]));
    let (_, output) = run("in.png", &png(&stripes));
    assert_eq!(output.dimensions(), (12, 8));
    assert_eq!([output[(11, 3)], output[(9, 5)], output[(8, 6)]], [Rgba([100, 0, 0, 255]); 3]);
    assert_eq!(output[(11, 7)], Rgba([0; 4]));
}

#[test]
fn a_photograph_is_turned_upright_whatever_its_file_is_called() {
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    let dark_left = RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 0 } else { 255 }; 3]));
    dark_left.write_with_encoder(encoder).unwrap();

    let (text, output) = run("été 2.PNG", &jpeg);
    assert_has(&text, &["16x32"]);
    assert!(output[(8, 4)][0] < 8 && output[(8, 28)][0] > 247);
}

#[test]
fn each_mip_of_a_dds_file_shows_as_its_decoder_reads_it() {
    use dds::Format::*;
    for (format, width, height, stored_as) in [
        (BC1_UNORM, 1030, 9, "BC1_UNORM"),
        (BC3_UNORM, 64, 64, "BC3_UNORM"),
        (BC5_SNORM, 1, 7, "BC5_SNORM"),
        (BC6H_UF16, 20, 12, "BC6H_UF16"),
        (BC7_UNORM, 37, 521, "BC7_UNORM"),
        (B5G6R5_UNORM, 9, 5, "R8G8B8A8_UNORM"),
    ] {
        let header = Header::new_image(width, height, format).with_mipmaps();
        let file = dds_file(&header.to_dx9().map_or(header, Header::from));
        let (text, output) = run("in.dds", &file);
        assert_has(&text, &[&format!("{width}x{height} {stored_as}")]);

        let block = if stored_as.starts_with("BC") { 4 } else { 1 };
        let (mut decoder, mut x, mut y) = (dds::Decoder::new(Cursor::new(file)).unwrap(), 0, 0);
        while let Some(size) = decoder.surface_info().map(|mip| mip.size()) {
            let mut mip = RgbaImage::new(size.width, size.height);
            let view = dds::ImageViewMut::new(&mut mip, size, dds::ColorFormat::RGBA_U8).unwrap();
            decoder.read_surface(view).unwrap();
            assert!(
                output.view(x, y, size.width, size.height).to_image() == mip,
                "{format:?} {size:?}"
            );
            y += if x == 0 { 0 } else { size.height.next_multiple_of(block) };
            x = width.next_multiple_of(block);
        }
    }
}

#[test]
fn a_file_that_cannot_be_shown_gives_one_line_and_no_output() {
    let whole = png(&noise(16, 16));
    let compressed = dds_file(&Header::new_image(16, 16, dds::Format::BC1_UNORM));
    let mut jpeg = Vec::new();
    JpegEncoder::new(&mut jpeg).encode_image(&noise(64, 64)).unwrap();
    let mut huge = Vec::new();
    Header::new_image(1 << 15, 1 << 15, dds::Format::BC1_UNORM).write(&mut huge).unwrap();
    for (name, bytes, cause) in [
        ("empty.png", &[][..], "empty.png"),
        ("cut.png", &whole[..whole.len() / 2], "cut.png"),
        ("cut.jpg", &jpeg[..jpeg.len() / 2], "ends before its picture does"),
        ("notes\n.txt", b"hello", "not a PNG, JPEG or DDS"),
        ("moving.png", b"GIF89a", "it is Gif"),
        ("cut.dds", &compressed[..compressed.len() - 1], "mip 0 is cut short"),
        ("huge.dds", &huge, "32768x32768 is past the limit"),
        ("long.png", &png(&RgbaImage::new((1 << 18) + 1, 1)), "past the limit"),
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
        assert_has(&refusal(command.args(["--output", output])), &[cause]);
    }
}
