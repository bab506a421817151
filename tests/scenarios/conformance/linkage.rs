//! Nothing is matched by its order alone (4.4.3), and the hull shader sets the tessellator (11).

use douze::*;
use douze_tests::{Gpu, Result, assert_error, require, scenarios, set_viewport, shader};

use super::scene::{FLOAT4, corner_state, corners, draw_corners, floats, picture, square};

scenarios![
    a_semantic_that_cannot_be_checked_is_refused,
    located_elements_may_come_in_any_order,
    values_in_another_order_are_refused,
    the_formats_of_an_array_have_one_type,
    an_array_of_another_type_passes_its_bits,
    the_hull_shader_chooses_the_partitioning,
];

const TRIANGLES: PrimitiveTopology = PrimitiveTopology::TriangleList;

fn a_semantic_that_cannot_be_checked_is_refused(gpu: &Gpu) -> Result<()> {
    let elements = ["VALUE", "POSITION"].map(|name| InputElementDesc::new(name, 0, FLOAT4));
    let state = GraphicsState::default().with_input_layout(elements);
    let refused = gpu.graphics(shader!("corner"), None, state);
    assert_error!(refused, Error::Pipeline(PipelineError::UncheckableSemantic { location: 0, .. }));
    Ok(())
}

fn located_elements_may_come_in_any_order(gpu: &Gpu) -> Result<()> {
    let element = |location| InputElementDesc::at_location(location, FLOAT4);
    let state = corner_state(&[Format::R32Float], TRIANGLES)
        .with_input_layout([element(1).with_offset(16), element(0).with_offset(0)]);
    let pipeline = gpu.graphics(shader!("corner"), shader!("varying"), state)?;
    let target = square(gpu, Format::R32Float, 2)?;
    let triangle = corners(2, &[[0.0, 0.0], [1.4, 0.0], [0.0, 1.4]]);
    draw_corners(gpu, (&pipeline, TRIANGLES), &triangle, |list| target.set(list, None))?;
    assert_eq!(picture(gpu, &target)?, ["#.", ".."]);
    Ok(())
}

fn values_in_another_order_are_refused(gpu: &Gpu) -> Result<()> {
    let link = |pixel| gpu.graphics(shader!("three_values"), pixel, GraphicsState::new(&[FLOAT4]));
    let shaders =
        [shader!("read_values"), shader!("read_swapped_names"), shader!("read_swapped_sizes")];
    link(shaders[0])?;
    for swapped in &shaders[1..] {
        assert_error!(link(swapped), Error::Pipeline(PipelineError::UnwrittenInput { .. }));
    }
    Ok(())
}

fn the_formats_of_an_array_have_one_type(gpu: &Gpu) -> Result<()> {
    let formats = [FLOAT4, Format::R32G32B32A32Uint];
    let elements =
        (0..).zip(formats).map(|(row, format)| InputElementDesc::at_location(row, format));
    let fetching = GraphicsState::default().with_input_layout(elements);
    let refused = gpu.graphics(shader!("fetch_rows"), None, fetching);
    assert_error!(refused, Error::Pipeline(PipelineError::InputType { .. }));
    let refused = gpu.graphics(shader!("cover"), shader!("two_rows"), GraphicsState::new(&formats));
    assert_error!(refused, Error::Pipeline(PipelineError::OutputType { slot: 1, .. }));
    Ok(())
}

/// Registers have no type, so the float shaders work on what the integer formats hold.
fn an_array_of_another_type_passes_its_bits(gpu: &Gpu) -> Result<()> {
    let format = Format::R32G32B32A32Uint;
    let state = corner_state(&[format; 2], TRIANGLES)
        .with_input_layout([0, 1].map(|row| InputElementDesc::at_location(row, format)));
    let pipeline = gpu.graphics(shader!("fetch_rows"), shader!("two_rows"), state)?;
    // The vertex shader adds its two rows, which gives a triangle that covers the targets.
    let triangle = [[-1.0, -1.0], [-1.0, 3.0], [3.0, -1.0]]
        .map(|[x, y]| [[x, 0.0, 0.0, 0.5], [0.0, y, 0.0, 0.5]]);
    let targets = [square(gpu, format, 1)?, square(gpu, format, 1)?];
    draw_corners(gpu, (&pipeline, TRIANGLES), &triangle, |list| {
        list.om_set_render_targets(&targets.each_ref().map(|target| target.heap.cpu(0)), None);
        set_viewport(list, 1, 1);
    })?;
    for target in &targets {
        assert_eq!(floats(gpu, target)?, [1.0; 4]);
    }
    Ok(())
}

/// Slang gives every domain shader a partitioning of its own, and none the point size.
fn the_hull_shader_chooses_the_partitioning(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().core.tessellation_shader != 0, "tessellation");
    let (patches, root) = (PrimitiveTopology::PatchList(2), gpu.paint_signature()?);
    let (vertex, pixel) = (shader!("corner"), shader!("varying"));
    let pipeline = gpu.device.create_graphics_pipeline_state(&GraphicsPipelineDesc {
        hull_shader: Some(shader!("odd_line")),
        domain_shader: Some(shader!("along_line")),
        ..GraphicsPipelineDesc::new(
            &root,
            vertex,
            pixel,
            corner_state(&[Format::R32Float], patches),
        )
    })?;
    let (target, ends) = (square(gpu, Format::R32Float, 16)?, [[0.5, 0.5], [15.5, 0.5]]);
    draw_corners(gpu, (&pipeline, patches), &corners(16, &ends), |list| target.set(list, None))?;
    assert_eq!(picture(gpu, &target)?[0].matches('#').count(), 4);
    Ok(())
}
