//! What the demo shows: twelve things around a framed picture, on a polished floor.
//!
//! The constants here are laid out as in `shaders/demo/scene.hlsl`.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, vec2, vec3};

const OBJECTS: u32 = 15;

/// The most that the picture takes up, whatever its shape.
const PICTURE_ROOM: Vec2 = vec2(4.8, 3.0);
/// The width and the depth of what the shadow map covers.
const SHADOW_BOX: Vec2 = vec2(16.0, 32.0);

/// A point of view, in the order of [`Scene::constants`].
#[derive(Clone, Copy)]
pub enum Camera {
    Sun,
    /// The eye's image under the floor.
    Mirror,
    Eye,
}

impl Camera {
    /// How many of the objects it sees: the lamps cast no shadow, and the floor has no reflection.
    pub fn objects(self) -> u32 {
        match self {
            Self::Sun => OBJECTS - 4,
            Self::Mirror => OBJECTS - 1,
            Self::Eye => OBJECTS,
        }
    }
}

#[derive(Clone, Copy)]
struct Material {
    color: Vec3,
    roughness: f32,
    metal: f32,
    glow: f32,
}

const fn paint(color: Vec3, roughness: f32) -> Material {
    Material { color, roughness, metal: 0.0, glow: 0.0 }
}

const CHALK: Material = paint(vec3(0.8, 0.76, 0.7), 0.55);
const CORAL: Material = paint(vec3(0.8, 0.13, 0.07), 0.22);
const TEAL: Material = paint(vec3(0.02, 0.33, 0.4), 0.25);
const STONE: Material = paint(vec3(0.07, 0.075, 0.11), 0.3);
const GOLD: Material = Material { metal: 1.0, ..paint(vec3(1.0, 0.71, 0.29), 0.26) };
const STEEL: Material = Material { metal: 1.0, ..paint(vec3(0.85, 0.87, 0.9), 0.18) };
const AMBER_LAMP: Material = Material { glow: 40.0, ..paint(vec3(1.0, 0.42, 0.12), 1.0) };
const BLUE_LAMP: Material = Material { glow: 40.0, ..paint(vec3(0.15, 0.5, 1.0), 1.0) };
const BACKLIT: Material = Material { glow: 0.92, ..CHALK };

/// A box grown by a radius.
#[derive(Clone, Copy)]
struct Object {
    centre: Vec3,
    half_size: Vec3,
    radius: f32,
    yaw: f32,
    material: Material,
    picture_span: Vec2,
}

impl Object {
    fn slab(centre: Vec3, size: Vec3, radius: f32, material: Material) -> Self {
        let half_size = size / 2.0 - radius;
        Self { centre, half_size, radius, yaw: 0.0, material, picture_span: Vec2::ZERO }
    }

    fn cube(base: Vec3, side: f32, yaw: f32, material: Material) -> Self {
        Self { yaw, ..Self::slab(base + Vec3::Y * side / 2.0, Vec3::splat(side), 0.05, material) }
    }

    fn ball(base: Vec3, radius: f32, material: Material) -> Self {
        Self::slab(base + Vec3::Y * radius, Vec3::splat(2.0 * radius), radius, material)
    }

    fn constants(self) -> [Vec4; 4] {
        let Material { color, roughness, metal, glow } = self.material;
        [
            self.centre.extend(self.radius),
            self.half_size.extend(self.yaw),
            color.extend(roughness),
            (metal, glow, self.picture_span.x, self.picture_span.y).into(),
        ]
    }
}

/// The scene at one moment.
pub struct Scene {
    /// The picture's width over its height.
    pub aspect: f32,
    pub seconds: f32,
}

impl Scene {
    /// The scene's constant buffer, and then each [`Camera`]'s, for a target of `size`.
    pub fn constants(&self, size: UVec2) -> [Vec<f32>; 4] {
        let to_sun = vec3(-0.8, 0.46, -0.42).normalize();
        let (half, depth) = (SHADOW_BOX.x / 2.0, SHADOW_BOX.y / 2.0);
        let to_shadow = Mat4::orthographic_lh(-half, half, -half, half, -depth, depth)
            * Mat4::look_to_lh(Vec3::ZERO, -to_sun, Vec3::Y);
        let mut scene = to_shadow.to_cols_array().to_vec();
        scene.extend(to_sun.extend(SHADOW_BOX.y / SHADOW_BOX.x).to_array());
        scene.extend(
            self.objects().map(Object::constants).as_flattened().iter().flat_map(Vec4::to_array),
        );

        // The camera stays level and its lens shifts, so the picture's sides stay parallel.
        let swing = 0.35 * (0.3 * self.seconds).sin();
        let eye = vec3(14.0 * swing.sin(), 2.6, -14.0 * swing.cos());
        let aspect = size.x as f32 / size.y as f32;
        let half_height = 0.2f32.max(0.35 / aspect);
        let to_clip = Mat4::from_translation(Vec3::Y * 0.105 / half_height)
            * Mat4::perspective_infinite_reverse_lh(2.0 * half_height.atan(), aspect, 0.5)
            * Mat4::look_at_lh(eye, Vec3::Y * eye.y, Vec3::Y);

        // Flipping the image too keeps the triangles' winding.
        let (flip_x, flip_y) = (vec3(-1.0, 1.0, 1.0), vec3(1.0, -1.0, 1.0));
        let to_mirror = Mat4::from_scale(flip_x) * to_clip * Mat4::from_scale(flip_y);
        let camera = |to_clip: Mat4, eye: Vec3| {
            [&to_clip.to_cols_array()[..], &to_clip.inverse().to_cols_array(), &eye.to_array()]
                .concat()
        };
        [scene, camera(to_shadow, to_sun), camera(to_mirror, eye * flip_y), camera(to_clip, eye)]
    }

    /// In the order that the shaders and [`Camera::objects`] rely on.
    fn objects(&self) -> [Object; OBJECTS as usize] {
        let shape = vec2(self.aspect, 1.0);
        let picture = shape * (PICTURE_ROOM / shape).min_element();
        let centre = Vec3::Y * (0.19 + picture.y / 2.0);
        let middle_square = 0.5 * shape.min_element() / shape;
        let hover = |phase: f32| 0.06 * (1.3 * self.seconds + phase).sin();
        [
            Object::cube(vec3(-3.7, 0.0, -0.1), 1.15, 0.3, CHALK),
            Object::ball(vec3(-3.7, 1.15, -0.1), 0.48, GOLD),
            Object::ball(vec3(-2.75, 0.0, -2.2), 0.42, CORAL),
            Object::cube(vec3(-3.55, 0.0, -2.9), 0.36, 0.2, TEAL),
            Object::ball(vec3(1.55, 0.0, -3.4), 0.19, CHALK),
            Object::ball(vec3(2.45, 0.0, -2.7), 0.36, STEEL),
            Object::cube(vec3(3.9, 0.0, 0.9), 1.35, 0.85, TEAL),
            Object {
                picture_span: middle_square,
                ..Object::cube(vec3(3.55, 0.0, -1.7), 0.85, 0.6, CHALK)
            },
            Object::slab(vec3(0.0, 0.06, 0.0), vec3(5.2, 0.12, 0.7), 0.03, CHALK),
            Object::slab(centre + Vec3::Z * 0.08, (picture + 0.14).extend(0.14), 0.03, GOLD),
            Object {
                picture_span: Vec2::splat(0.5),
                ..Object::slab(centre, picture.extend(0.01), 0.0, BACKLIT)
            },
            Object::ball(vec3(-1.8, 0.1 + hover(0.0), -2.9), 0.075, AMBER_LAMP),
            Object::ball(vec3(2.95, 0.1 + hover(2.0), -3.5), 0.055, BLUE_LAMP),
            Object::ball(vec3(3.9, 1.75 + hover(4.0), 0.9), 0.12, AMBER_LAMP),
            Object::slab(Vec3::NEG_Y, vec3(400.0, 2.0, 400.0), 0.0, STONE),
        ]
    }
}

/// The one mesh: a cube whose vertices each name a corner, and a direction to grow in from it.
pub fn rounded_box() -> (Vec<[[f32; 3]; 2]>, Vec<u16>) {
    const ARC: u16 = 8;
    const SIDE: u16 = 2 * (ARC + 1);
    // The two middle lines of a face point straight out, and the flat part lies between them.
    let line = |index: u16| {
        let (side, step) = if index <= ARC { (-1.0, ARC - index) } else { (1.0, index - ARC - 1) };
        (side, side * (FRAC_PI_4 * f32::from(step) / f32::from(ARC)).tan())
    };
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for out in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let right = vec3(out.y, out.z, out.x);
        let up = out.cross(right);
        for (row, column) in (0..SIDE).flat_map(|row| (0..SIDE).map(move |column| (row, column))) {
            let (here, (x, slope_x), (y, slope_y)) =
                (vertices.len() as u16, line(column), line(row));
            let normal = (out + slope_x * right + slope_y * up).normalize();
            vertices.push([(out + x * right + y * up).to_array(), normal.to_array()]);
            if row > 0 && column > 0 {
                indices.extend([0, 1, SIDE + 1, 0, SIDE + 1, SIDE].map(|back| here - back));
            }
        }
    }
    (vertices, indices)
}
