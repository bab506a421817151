//! Stages and accesses of legacy states, by queue family and feature set.

use ash::vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage, QueueFlags};
use douze_map::{Capabilities, Dependency, Features, Scope, ScopeMapper};
use douze_types::ResourceStates as S;

use crate::{FAMILIES, GRAPHICS, bare_device, full_device, full_mapper};

/// Rows of `STATE => stages ; reads ; writes`.
macro_rules! rows {
    ($($state:ident => $($stage:ident)+ ; $($read:ident)* ; $($write:ident)*,)+) => {
        [$((
            S::$state,
            Stage::NONE $(| Stage::$stage)+,
            Access::NONE $(| Access::$read)*,
            Access::NONE $(| Access::$write)*,
        )),+]
    };
}

/// Asserts the listed states. Every other has no stage on that family, and must give a barrier
/// that chains with its neighbours but names no access.
#[track_caller]
fn assert_table(device: &Capabilities, family: QueueFlags, rows: &[(S, Stage, Access, Access)]) {
    let mapper = ScopeMapper::new(device, family);
    for state in (0..32).filter_map(|bit| S::from_bits(1 << bit)) {
        let absent = (state, Stage::ALL_COMMANDS, Access::NONE, Access::NONE);
        let &(_, stages, reads, writes) = rows.iter().find(|row| row.0 == state).unwrap_or(&absent);
        assert_eq!(mapper.destination(state), Scope::new(stages, reads | writes), "to {state}");
        assert_eq!(mapper.source(state), Scope::new(stages, writes), "from {state}");
    }
}

#[test]
fn every_state_on_a_graphics_family_with_every_feature() {
    let rows = rows! {
        VERTEX_AND_CONSTANT_BUFFER => VERTEX_ATTRIBUTE_INPUT VERTEX_SHADER
            TESSELLATION_CONTROL_SHADER TESSELLATION_EVALUATION_SHADER GEOMETRY_SHADER
            TASK_SHADER_EXT MESH_SHADER_EXT FRAGMENT_SHADER COMPUTE_SHADER RAY_TRACING_SHADER_KHR;
            VERTEX_ATTRIBUTE_READ UNIFORM_READ SHADER_STORAGE_READ; ,
        INDEX_BUFFER => INDEX_INPUT; INDEX_READ; ,
        RENDER_TARGET => COLOR_ATTACHMENT_OUTPUT; COLOR_ATTACHMENT_READ; COLOR_ATTACHMENT_WRITE,
        UNORDERED_ACCESS => VERTEX_SHADER TESSELLATION_CONTROL_SHADER
            TESSELLATION_EVALUATION_SHADER GEOMETRY_SHADER TASK_SHADER_EXT MESH_SHADER_EXT
            FRAGMENT_SHADER COMPUTE_SHADER RAY_TRACING_SHADER_KHR ALL_TRANSFER
            ACCELERATION_STRUCTURE_BUILD_KHR;
            SHADER_STORAGE_READ MEMORY_READ;
            SHADER_STORAGE_WRITE TRANSFER_WRITE ACCELERATION_STRUCTURE_WRITE_KHR,
        DEPTH_WRITE => EARLY_FRAGMENT_TESTS LATE_FRAGMENT_TESTS;
            DEPTH_STENCIL_ATTACHMENT_READ; DEPTH_STENCIL_ATTACHMENT_WRITE,
        DEPTH_READ => EARLY_FRAGMENT_TESTS LATE_FRAGMENT_TESTS; DEPTH_STENCIL_ATTACHMENT_READ; ,
        NON_PIXEL_SHADER_RESOURCE => VERTEX_SHADER TESSELLATION_CONTROL_SHADER
            TESSELLATION_EVALUATION_SHADER GEOMETRY_SHADER TASK_SHADER_EXT MESH_SHADER_EXT
            COMPUTE_SHADER RAY_TRACING_SHADER_KHR ACCELERATION_STRUCTURE_BUILD_KHR; SHADER_READ; ,
        PIXEL_SHADER_RESOURCE => FRAGMENT_SHADER; SHADER_READ; ,
        STREAM_OUT => VERTEX_SHADER TESSELLATION_CONTROL_SHADER TESSELLATION_EVALUATION_SHADER
            GEOMETRY_SHADER TASK_SHADER_EXT MESH_SHADER_EXT TRANSFORM_FEEDBACK_EXT DRAW_INDIRECT;
            TRANSFORM_FEEDBACK_COUNTER_READ_EXT;
            TRANSFORM_FEEDBACK_WRITE_EXT TRANSFORM_FEEDBACK_COUNTER_WRITE_EXT,
        INDIRECT_ARGUMENT => DRAW_INDIRECT CONDITIONAL_RENDERING_EXT ALL_TRANSFER COMPUTE_SHADER;
            INDIRECT_COMMAND_READ CONDITIONAL_RENDERING_READ_EXT TRANSFER_READ SHADER_READ; ,
        COPY_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        COPY_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
        RESOLVE_DEST => ALL_TRANSFER COLOR_ATTACHMENT_OUTPUT EARLY_FRAGMENT_TESTS
            LATE_FRAGMENT_TESTS; ;
            TRANSFER_WRITE COLOR_ATTACHMENT_WRITE DEPTH_STENCIL_ATTACHMENT_WRITE,
        RESOLVE_SOURCE => ALL_TRANSFER COLOR_ATTACHMENT_OUTPUT EARLY_FRAGMENT_TESTS
            LATE_FRAGMENT_TESTS; TRANSFER_READ COLOR_ATTACHMENT_READ DEPTH_STENCIL_ATTACHMENT_READ; ,
        RAYTRACING_ACCELERATION_STRUCTURE => RAY_TRACING_SHADER_KHR; MEMORY_READ; ,
        SHADING_RATE_SOURCE => FRAGMENT_SHADER FRAGMENT_SHADING_RATE_ATTACHMENT_KHR;
            FRAGMENT_SHADING_RATE_ATTACHMENT_READ_KHR; ,
    };
    assert_table(&full_device(), GRAPHICS, &rows);
}

#[test]
fn every_state_on_a_graphics_family_with_no_optional_feature() {
    let rows = rows! {
        VERTEX_AND_CONSTANT_BUFFER => VERTEX_ATTRIBUTE_INPUT VERTEX_SHADER FRAGMENT_SHADER
            COMPUTE_SHADER; VERTEX_ATTRIBUTE_READ UNIFORM_READ SHADER_STORAGE_READ; ,
        INDEX_BUFFER => INDEX_INPUT; INDEX_READ; ,
        RENDER_TARGET => COLOR_ATTACHMENT_OUTPUT; COLOR_ATTACHMENT_READ; COLOR_ATTACHMENT_WRITE,
        UNORDERED_ACCESS => VERTEX_SHADER FRAGMENT_SHADER COMPUTE_SHADER ALL_TRANSFER;
            SHADER_STORAGE_READ; SHADER_STORAGE_WRITE TRANSFER_WRITE,
        DEPTH_WRITE => EARLY_FRAGMENT_TESTS LATE_FRAGMENT_TESTS;
            DEPTH_STENCIL_ATTACHMENT_READ; DEPTH_STENCIL_ATTACHMENT_WRITE,
        DEPTH_READ => EARLY_FRAGMENT_TESTS LATE_FRAGMENT_TESTS; DEPTH_STENCIL_ATTACHMENT_READ; ,
        NON_PIXEL_SHADER_RESOURCE => VERTEX_SHADER COMPUTE_SHADER; SHADER_READ; ,
        PIXEL_SHADER_RESOURCE => FRAGMENT_SHADER; SHADER_READ; ,
        STREAM_OUT => VERTEX_SHADER DRAW_INDIRECT; ; ,
        INDIRECT_ARGUMENT => DRAW_INDIRECT ALL_TRANSFER COMPUTE_SHADER;
            INDIRECT_COMMAND_READ TRANSFER_READ SHADER_READ; ,
        COPY_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        COPY_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
        RESOLVE_DEST => ALL_TRANSFER COLOR_ATTACHMENT_OUTPUT EARLY_FRAGMENT_TESTS
            LATE_FRAGMENT_TESTS; ;
            TRANSFER_WRITE COLOR_ATTACHMENT_WRITE DEPTH_STENCIL_ATTACHMENT_WRITE,
        RESOLVE_SOURCE => ALL_TRANSFER COLOR_ATTACHMENT_OUTPUT EARLY_FRAGMENT_TESTS
            LATE_FRAGMENT_TESTS; TRANSFER_READ COLOR_ATTACHMENT_READ DEPTH_STENCIL_ATTACHMENT_READ; ,
        SHADING_RATE_SOURCE => FRAGMENT_SHADER; ; ,
    };
    assert_table(&bare_device(), GRAPHICS, &rows);
}

#[test]
fn every_state_on_a_compute_family_with_every_feature() {
    let rows = rows! {
        VERTEX_AND_CONSTANT_BUFFER => COMPUTE_SHADER RAY_TRACING_SHADER_KHR;
            UNIFORM_READ SHADER_STORAGE_READ; ,
        UNORDERED_ACCESS => COMPUTE_SHADER RAY_TRACING_SHADER_KHR ALL_TRANSFER
            ACCELERATION_STRUCTURE_BUILD_KHR; SHADER_STORAGE_READ MEMORY_READ;
            SHADER_STORAGE_WRITE TRANSFER_WRITE ACCELERATION_STRUCTURE_WRITE_KHR,
        NON_PIXEL_SHADER_RESOURCE => COMPUTE_SHADER RAY_TRACING_SHADER_KHR
            ACCELERATION_STRUCTURE_BUILD_KHR; SHADER_READ; ,
        STREAM_OUT => DRAW_INDIRECT; ; ,
        INDIRECT_ARGUMENT => DRAW_INDIRECT CONDITIONAL_RENDERING_EXT ALL_TRANSFER COMPUTE_SHADER;
            INDIRECT_COMMAND_READ CONDITIONAL_RENDERING_READ_EXT TRANSFER_READ SHADER_READ; ,
        COPY_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        COPY_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
        RESOLVE_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        RESOLVE_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
        RAYTRACING_ACCELERATION_STRUCTURE => RAY_TRACING_SHADER_KHR; MEMORY_READ; ,
    };
    assert_table(&full_device(), QueueFlags::COMPUTE, &rows);
}

#[test]
fn a_compute_family_without_ray_tracing_names_no_graphics_or_disabled_stage() {
    let rows = rows! {
        VERTEX_AND_CONSTANT_BUFFER => COMPUTE_SHADER; UNIFORM_READ SHADER_STORAGE_READ; ,
        UNORDERED_ACCESS => COMPUTE_SHADER ALL_TRANSFER;
            SHADER_STORAGE_READ; SHADER_STORAGE_WRITE TRANSFER_WRITE,
        NON_PIXEL_SHADER_RESOURCE => COMPUTE_SHADER; SHADER_READ; ,
        STREAM_OUT => DRAW_INDIRECT; ; ,
        INDIRECT_ARGUMENT => DRAW_INDIRECT ALL_TRANSFER COMPUTE_SHADER;
            INDIRECT_COMMAND_READ TRANSFER_READ SHADER_READ; ,
        COPY_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        COPY_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
        RESOLVE_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        RESOLVE_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
    };
    assert_table(&bare_device(), QueueFlags::COMPUTE, &rows);
}

#[test]
fn every_state_on_a_transfer_family_whatever_the_features() {
    let rows = rows! {
        UNORDERED_ACCESS => ALL_TRANSFER; ; TRANSFER_WRITE,
        INDIRECT_ARGUMENT => ALL_TRANSFER; TRANSFER_READ; ,
        COPY_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        COPY_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
        RESOLVE_DEST => ALL_TRANSFER; ; TRANSFER_WRITE,
        RESOLVE_SOURCE => ALL_TRANSFER; TRANSFER_READ; ,
    };
    assert_table(&full_device(), QueueFlags::TRANSFER, &rows);
    assert_table(&bare_device(), QueueFlags::TRANSFER, &rows);
}

#[test]
fn each_feature_brings_its_own_stage_and_no_other() {
    let stages = |device: &Capabilities| {
        let named = ScopeMapper::new(device, GRAPHICS).destination(S::all() - S::VIDEO).stages;
        named & !Stage::ALL_COMMANDS
    };
    let bare = stages(&bare_device());
    let added = |change: &dyn Fn(&mut Capabilities)| {
        let mut device = bare_device();
        change(&mut device);
        stages(&device) & !bare
    };
    let rows = [
        (Features::TRANSFORM_FEEDBACK, Stage::TRANSFORM_FEEDBACK_EXT),
        (Features::CONDITIONAL_RENDERING, Stage::CONDITIONAL_RENDERING_EXT),
        (Features::ACCELERATION_STRUCTURE, Stage::ACCELERATION_STRUCTURE_BUILD_KHR),
        (Features::RAY_TRACING_PIPELINE, Stage::RAY_TRACING_SHADER_KHR),
        (Features::MESH_SHADER, Stage::MESH_SHADER_EXT),
        (Features::TASK_SHADER, Stage::TASK_SHADER_EXT),
        (Features::SHADING_RATE_IMAGE, Stage::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR),
    ];
    for feature in Features::all() {
        let expected = rows.iter().find(|row| row.0 == feature).map_or(Stage::NONE, |row| row.1);
        assert_eq!(added(&|device| device.features = feature), expected, "{feature:?}");
    }
    assert_eq!(added(&|device| device.core.geometry_shader = 1), Stage::GEOMETRY_SHADER);
    assert_eq!(
        added(&|device| device.core.tessellation_shader = 1),
        Stage::TESSELLATION_CONTROL_SHADER | Stage::TESSELLATION_EVALUATION_SHADER
    );
}

#[test]
fn common_and_aliasing_barriers_order_everything_on_every_family() {
    let from = Scope::new(Stage::ALL_COMMANDS, Access::MEMORY_WRITE);
    let to = Scope::new(Stage::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE);
    for family in FAMILIES {
        let mapper = ScopeMapper::new(&bare_device(), family);
        assert_eq!((mapper.source(S::COMMON), mapper.destination(S::COMMON)), (from, to));
        assert_eq!(mapper.aliasing(), Dependency { source: from, destination: to });
    }
}

#[test]
fn combined_reads_get_the_union_of_their_scopes() {
    let mapper = full_mapper();
    let tests = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
    assert_eq!(
        mapper.destination(S::DEPTH_READ | S::PIXEL_SHADER_RESOURCE),
        Scope::new(
            tests | Stage::FRAGMENT_SHADER,
            Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::SHADER_READ
        )
    );
    let parts = S::GENERIC_READ.iter().map(|state| mapper.destination(state));
    assert_eq!(mapper.destination(S::GENERIC_READ), parts.fold(Scope::NONE, |a, b| a | b));
}

#[test]
fn a_write_reaches_a_second_reader_through_a_read_to_read_barrier() {
    let mapper = full_mapper();
    let (first, second) =
        (mapper.destination(S::PIXEL_SHADER_RESOURCE), mapper.source(S::PIXEL_SHADER_RESOURCE));
    assert_eq!(second, Scope::new(first.stages, Access::NONE));
}

#[test]
fn a_uav_barrier_also_orders_clears_and_acceleration_structure_builds() {
    let Dependency { source, destination } =
        ScopeMapper::new(&full_device(), QueueFlags::COMPUTE).uav();
    let stages = Stage::COMPUTE_SHADER
        | Stage::RAY_TRACING_SHADER_KHR
        | Stage::ALL_TRANSFER
        | Stage::ACCELERATION_STRUCTURE_BUILD_KHR;
    let writes = Access::SHADER_STORAGE_WRITE
        | Access::TRANSFER_WRITE
        | Access::ACCELERATION_STRUCTURE_WRITE_KHR;
    let reads = Access::SHADER_STORAGE_READ | Access::MEMORY_READ;
    assert_eq!(source, Scope::new(stages, writes));
    assert_eq!(destination, Scope::new(stages, reads | writes));
}
