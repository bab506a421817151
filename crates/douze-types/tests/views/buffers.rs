use douze_types::{Format::*, ShaderResourceViewDesc as Srv, UnorderedAccessViewDesc as Uav};

use crate::*;

fn buffer() -> Viewed<'static> {
    viewed(ResourceDesc::buffer(8192).with_flags(UAV))
}

#[test]
fn elements_become_bytes() {
    for (view, bytes) in [
        (Srv::typed_buffer(R16G16B16A16Float, 3, 5), (24, 40)),
        (Srv::raw_buffer(4, 2044), (16, 8176)),
        (Srv::structured_buffer(2, 10, 12), (24, 120)),
    ] {
        let checked = buffer().check_srv(Some(&view));
        assert!(
            matches!(checked, Ok(CheckedView::Buffer(view)) if (view.offset, view.size) == bytes)
        );
    }
}

#[test]
fn bad_elements_are_refused() {
    let check = |view| buffer().check_srv(Some(&view));
    for (first, count) in [(0, 0), (1, 2048), (u64::MAX, 1), (u64::MAX / 4, 2)] {
        assert_refused!(
            check(Srv::typed_buffer(R32Uint, first, count)),
            ViewError::ElementsOutOfRange { .. }
        );
    }
    assert_refused!(check(Srv::typed_buffer(R8Uint, 0, u32::MAX)), ViewError::TooManyTexels { .. });
    for format in [Unknown, Bc1Unorm, R8G8B8A8UnormSrgb] {
        assert_refused!(
            check(Srv::typed_buffer(format, 0, 1)),
            ViewError::FormatNotSupported { .. }
        );
    }
    assert!(
        matches!(check(Srv::raw_buffer(1, 4)), Ok(CheckedView::Buffer(view)) if view.offset == 4)
    );
    assert_refused!(
        check(Srv { format: R32Uint, ..Srv::raw_buffer(0, 4) }),
        ViewError::WrongBufferFormat { .. }
    );
    for stride in [0, 2049] {
        assert_refused!(check(Srv::structured_buffer(0, 1, stride)), ViewError::BadStride { .. });
    }
    let ones = ComponentMapping::new([ComponentSource::One; 4]);
    assert_refused!(
        check(Srv::raw_buffer(0, 4).with_component_mapping(ones)),
        ViewError::SwizzledBuffer
    );
}

#[test]
fn buffers_and_textures_do_not_take_each_others_views() {
    assert_refused!(buffer().check_srv(None), ViewError::BufferNeedsDesc { .. });
    assert_refused!(
        buffer().check_srv(Some(&Srv::texture_2d(R8Unorm))),
        ViewError::WrongShape { .. }
    );
    assert_refused!(
        viewed(square(R8Unorm)).check_srv(Some(&Srv::raw_buffer(0, 1))),
        ViewError::NotABuffer { .. }
    );
}

#[test]
fn a_counter_is_an_aligned_word_beside_structures() {
    let (structures, counter) = (Uav::structured_buffer(0, 4, 16), Some(buffer().desc));
    let at = |offset, counter| {
        buffer().check_uav(Some(&structures.with_counter_offset(offset)), counter)
    };
    assert!(at(4096, counter).is_ok());
    for offset in [4, 8192, u64::MAX] {
        assert_refused!(at(offset, counter), ViewError::BadCounterOffset { .. });
    }
    assert_refused!(at(4096, None), ViewError::CounterOffsetWithoutCounter { .. });
    assert_refused!(
        at(0, Some(viewed(ResourceDesc::buffer(4)).desc)),
        ViewError::CounterNotAUavBuffer
    );
    assert_refused!(
        buffer().check_uav(Some(&Uav::raw_buffer(0, 4)), counter),
        ViewError::CounterNeedsStructures
    );
}

#[test]
fn constants_come_in_runs_of_256_bytes() {
    let check = |offset, size| ConstantBufferViewDesc::new(offset, size).check(buffer().desc);
    assert_eq!(check(7936, 256), Ok(()));
    for (offset, size) in [(0, 0), (16, 256), (0, 260), (0, 65792)] {
        assert_refused!(check(offset, size), ViewError::ConstantsMisaligned { .. });
    }
    for offset in [8192, u64::MAX - 255] {
        assert_refused!(check(offset, 256), ViewError::ConstantsOutOfRange { .. });
    }
}
