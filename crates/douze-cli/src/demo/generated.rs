//! The textures that the demo makes for itself.

use glam::{Vec3, vec2, vec3};
use image::{Rgba, RgbaImage};

/// Mountains at sunset, for want of the user's picture.
pub fn landscape() -> RgbaImage {
    const WIDTH: u32 = 1120;
    const HEIGHT: u32 = 700;
    const RIDGES: usize = 6;
    let sky = [
        vec3(38., 44., 110.),
        vec3(150., 72., 140.),
        vec3(250., 125., 105.),
        vec3(255., 214., 140.),
    ];
    let rock =
        [vec3(232., 120., 115.), vec3(140., 66., 122.), vec3(58., 40., 98.), vec3(14., 18., 48.)];
    let sun = vec2(1.02, 0.44);

    // Lengths are in picture heights.
    let unit = |pixels: u32| pixels as f32 / HEIGHT as f32;
    let crests: Vec<[f32; RIDGES]> =
        (0..WIDTH).map(|x| std::array::from_fn(|ridge| crest(ridge, unit(x)))).collect();
    let coverage = |inside: f32| (inside * HEIGHT as f32 + 0.5).clamp(0.0, 1.0);

    RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        let from_sun = vec2(unit(x), unit(y)).distance(sun);
        let mut color = gradient(&sky, unit(y) / 0.6)
            .lerp(vec3(255., 225., 160.), 0.9 * (-7.0 * from_sun).exp())
            .lerp(vec3(255., 250., 225.), coverage(0.085 - from_sun));
        for (ridge, crest) in crests[x as usize].iter().enumerate() {
            let (below, nearness) = (unit(y) - crest, ridge as f32 / (RIDGES - 1) as f32);
            if coverage(below) > 0.0 {
                // Mist lies in the valleys, and makes them look farther away.
                let mist = 0.9 * (unit(y) - mean_crest(ridge));
                color = color.lerp(gradient(&rock, nearness - mist), coverage(below));
            }
        }
        Rgba(color.extend(255.0).to_array().map(|channel| channel as u8))
    })
}

/// How far down the picture a ridge's skyline is at `x`.
fn crest(ridge: usize, x: f32) -> f32 {
    let octaves = (0..7).map(|octave| {
        let scale = (1 << octave) as f32;
        let at = x * 2.6 * scale + 0.37 * ridge as f32;
        let height = |step: f32| {
            fastrand::Rng::with_seed(((ridge as u64 + 12) << 32) | (octave << 16) | step as u64)
                .f32()
        };
        let (left, right) = (height(at), height(at + 1.0));
        (left + (right - left) * at.fract() - 0.5) / scale
    });
    mean_crest(ridge) + 0.16 * octaves.sum::<f32>()
}

fn mean_crest(ridge: usize) -> f32 {
    0.54 + 0.072 * ridge as f32
}

fn gradient(stops: &[Vec3; 4], at: f32) -> Vec3 {
    let at = at.clamp(0.0, 0.9999) * 3.0;
    stops[at as usize].lerp(stops[at as usize + 1], at.fract())
}

/// One slab of the floor. Red scales its colour, and green adds to its roughness.
pub fn paving() -> RgbaImage {
    let is_joint = |x, y| x == 0 || y == 0;
    RgbaImage::from_fn(128, 128, |x, y| {
        Rgba(if is_joint(x, y) { [110, 255, 0, 255] } else { [255, 0, 0, 255] })
    })
}

/// Noise in which neighbours differ as much as they can, to turn sampling patterns and to dither.
pub fn grain() -> RgbaImage {
    // The steps are the inverse powers of the plastic number: the R2 sequence.
    let level = |x: u32, y: u32| (0.754_877_7 * x as f32 + 0.569_840_3 * y as f32).fract();
    RgbaImage::from_fn(64, 64, |x, y| Rgba([(256.0 * level(x, y)) as u8; 4]))
}
