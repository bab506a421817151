//! Scenes of flat shapes that face the rays, as the GPU builds them and as the CPU traces them.

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, word_bytes};

/// The rays along each side of the grid.
pub const GRID: u32 = 8;
pub const RAYS: u32 = GRID * GRID;

pub type Inputs<'a> = StructureInputs<'a, BufferLocation<'a>>;

/// What the shaders file for one ray: a record's tag, the instance's id, the primitive and the depth.
pub type Found = [u32; 4];

/// The contents of a bottom-level structure.
#[derive(Clone)]
pub enum Shape {
    /// Each has one z, which no other has.
    Triangles(Vec<[[f32; 3]; 3]>, GeometryFlags),
    /// The box around the intersection shader's chessboard.
    Board,
}

impl Shape {
    /// Six triangles that overlap in the grid, at depths from 1 to 6.
    pub fn random(seed: u64, flags: GeometryFlags) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let triangle = |depth: u8| {
            let [x, y, size] = [0..5, 0..5, 3..7].map(|range| f32::from(random.u8(range)));
            [[x, y], [x + size, y], [x, y + size]].map(|[x, y]| [x, y, depth.into()])
        };
        Self::Triangles((1..=6).map(triangle).collect(), flags)
    }

    /// Each primitive that the ray through a point meets, and its depth.
    fn hits(&self, [x, y]: [f32; 2]) -> Vec<(u32, f32)> {
        let Self::Triangles(triangles, flags) = self else {
            let colour = x as u32 + y as u32;
            let is_square =
                [x, y].iter().all(|it| (0.0..4.0).contains(it)) && colour.is_multiple_of(2);
            return Vec::from_iter(is_square.then_some((colour, 3.0)));
        };
        let is_left =
            |a: [f32; 3], b: [f32; 3]| (b[0] - a[0]) * (y - a[1]) > (b[1] - a[1]) * (x - a[0]);
        let hits = (0_u32..).zip(triangles).filter(|&(index, &[a, b, c])| {
            let is_hole = !flags.contains(GeometryFlags::OPAQUE) && index % 2 == 1;
            !is_hole && is_left(a, b) && is_left(b, c) && is_left(c, a)
        });
        hits.map(|(index, corners)| (index, corners[0][2])).collect()
    }

    /// Calls `call` with the inputs of its build.
    pub fn with_inputs<T>(
        &self,
        gpu: &Gpu,
        call: impl FnOnce(Inputs<'_>) -> Result<T>,
    ) -> Result<T> {
        let floats = match self {
            Self::Triangles(triangles, _) => triangles.as_flattened().as_flattened(),
            Self::Board => &[0.0, 0.0, 2.0, 4.0, 4.0, 4.0],
        };
        let buffer = upload_floats(gpu, floats)?;
        let geometry = match *self {
            Self::Triangles(_, flags) => Geometry::Triangles(
                Triangles::new((&buffer).into(), floats.len() as u32 / 3),
                flags,
            ),
            Self::Board => Geometry::Boxes(Boxes::new((&buffer).into(), 1), GeometryFlags::OPAQUE),
        };
        call(StructureInputs::bottom_level(&[geometry]))
    }

    pub fn build(&self, gpu: &Gpu, flags: BuildFlags) -> Result<Resource> {
        self.with_inputs(gpu, |inputs| build(gpu, inputs.with_flags(flags)))
    }
}

pub fn upload_floats(gpu: &Gpu, floats: &[f32]) -> Result<Resource> {
    Ok(gpu.upload(&word_bytes(&Vec::from_iter(floats.iter().map(|it| it.to_bits()))))?)
}

pub fn writable(gpu: &Gpu, size: u64, state: States) -> Result<Resource> {
    Ok(gpu.committed(
        &ResourceDesc::buffer(size).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS),
        state,
    )?)
}

pub fn structure_buffer(gpu: &Gpu, size: u64) -> Result<Resource> {
    writable(gpu, size, States::RAYTRACING_ACCELERATION_STRUCTURE)
}

/// Buffers for the result and the scratch memory of a build.
pub fn buffers_for(gpu: &Gpu, inputs: &Inputs<'_>) -> Result<[Resource; 2]> {
    let sizes = gpu.device.get_raytracing_acceleration_structure_prebuild_info(inputs)?;
    let scratch = sizes.scratch_size.max(sizes.update_scratch_size);
    Ok([structure_buffer(gpu, sizes.result_size)?, writable(gpu, scratch, States::COMMON)?])
}

pub fn record_build(list: &mut CommandList, desc: &BuildDesc<'_>) {
    // SAFETY: the scenarios' indices and instances are right, and they keep their structures.
    unsafe { list.build_raytracing_acceleration_structure(desc, &[]) };
}

/// Builds a structure in a buffer of its own.
pub fn build(gpu: &Gpu, inputs: Inputs<'_>) -> Result<Resource> {
    let [result, scratch] = buffers_for(gpu, &inputs)?;
    gpu.run(|list| record_build(list, &BuildDesc::new(&result, inputs, &scratch)))?;
    Ok(result)
}

/// Instances, each with the shape of its structure.
#[derive(Default)]
pub struct Scene {
    pub instances: Vec<(InstanceDesc, Shape)>,
    structures: Vec<Resource>,
}

impl Scene {
    /// Opaque triangles, triangles with holes and a chessboard, with hit groups 0, 1 and 2.
    pub fn of_everything(gpu: &Gpu) -> Result<Self> {
        let mut scene = Self::of_triangles(gpu)?;
        scene.add(&Shape::Board.build(gpu, BuildFlags::NONE)?, 0, Shape::Board, [3.0, 4.0, 0.0])?;
        Ok(scene)
    }

    /// The same without the chessboard.
    pub fn of_triangles(gpu: &Gpu) -> Result<Self> {
        let mut scene = Self::default();
        for (seed, flags, at) in [
            (1, GeometryFlags::OPAQUE, [2.0, 1.0, 20.0]),
            (2, GeometryFlags::NONE, [-1.0, 0.0, 10.0]),
        ] {
            let shape = Shape::random(seed, flags);
            scene.add(&shape.build(gpu, BuildFlags::PREFER_FAST_TRACE)?, 0, shape, at)?;
        }
        Ok(scene)
    }

    /// One instance of the structure at `offset` in `buffer`.
    pub fn of(buffer: &Resource, offset: u64, shape: &Shape) -> Result<Self> {
        let mut scene = Self::default();
        scene.add(buffer, offset, shape.clone(), [0.0; 3])?;
        Ok(scene)
    }

    /// Adds an instance whose hit group is its index, and whose mask has that bit.
    pub fn add(
        &mut self,
        buffer: &Resource,
        offset: u64,
        shape: Shape,
        at: [f32; 3],
    ) -> Result<()> {
        let (index, plain) = (
            self.instances.len() as u32,
            InstanceDesc::new(buffer.get_gpu_virtual_address()? + offset),
        );
        let desc = InstanceDesc {
            id: 100 + index,
            mask: 1 << index,
            first_hit_group: index,
            ..plain.at(at)
        };
        self.instances.push((desc, shape));
        self.structures.push(buffer.clone());
        Ok(())
    }

    pub fn upload(&self, gpu: &Gpu) -> Result<Resource> {
        Ok(gpu.upload(&Vec::from_iter(self.instances.iter().flat_map(|it| it.0.to_bytes())))?)
    }

    /// Its top-level structure.
    pub fn build(&self, gpu: &Gpu) -> Result<Resource> {
        build(
            gpu,
            StructureInputs::top_level((&self.upload(gpu)?).into(), self.instances.len() as u32),
        )
    }

    /// For each ray, every hit from the nearest on. Each has the index of its hit group for a tag.
    pub fn all_hits(&self, mask: u8) -> impl Iterator<Item = Vec<Found>> {
        (0..RAYS).map(move |ray| {
            let [x, y] = [(ray % GRID) as f32 + 0.37, (ray / GRID) as f32 + 0.21];
            let mut hits = Vec::new();
            for (desc, shape) in self.instances.iter().filter(|it| it.0.mask & mask != 0) {
                let [left, top, front] = desc.transform.map(|row| row[3]);
                let found = |(primitive, depth): (u32, f32)| {
                    [desc.first_hit_group, desc.id, primitive, (front + depth) as u32]
                };
                hits.extend(shape.hits([x - left, y - top]).into_iter().map(found));
            }
            hits.sort_by_key(|hit| hit[3]);
            hits
        })
    }

    /// What the shaders file, if `tag_of` gives the tag of each hit group, and misses have `sky`.
    pub fn expected(&self, mask: u8, tag_of: impl Fn(u32) -> u32, sky: u32) -> Vec<Found> {
        let nearest = |hits: Vec<Found>| match hits.first() {
            Some(&[group, id, primitive, depth]) => [tag_of(group), id, primitive, depth],
            None => [sky, 0, 0, 0],
        };
        let all = Vec::from_iter(self.all_hits(mask).map(nearest));
        assert!(
            mask == 0 || (all.iter().any(|it| it[1] == 0) && all.iter().any(|it| it[1] != 0)),
            "a dull scene"
        );
        all
    }
}
