use douze_types::{Format::*, ResolveMode::*};

use crate::*;

/// A destination and a four-sample source.
fn pair(format: Format, flag: ResourceFlags) -> (Viewed<'static>, Viewed<'static>) {
    (viewed(square(format).with_mips(2)), viewed(square(format).with_samples(4).with_flags(flag)))
}

#[test]
fn samples_go_from_several_to_one_unless_they_are_decompressed() {
    let (flat, sampled) = pair(R8Unorm, RT);
    let (average, decompress) =
        (ResolveRegion::new(R8Unorm, Average), ResolveRegion::new(R8Unorm, Decompress));
    assert!(average.check(flat, sampled).unwrap().unwrap().overwrites);
    assert!(decompress.check(sampled, sampled).is_ok());
    for (region, dst, src) in
        [(average, flat, flat), (average, sampled, sampled), (decompress, flat, sampled)]
    {
        assert_refused!(region.check(dst, src), ResolveError::SampleCounts { .. });
    }
    let part = decompress.with_rect([0, 0], Rect::new(0, 0, 1, 1));
    assert!(!part.check(sampled, sampled).unwrap().unwrap().overwrites);
    assert_refused!(
        average.check(viewed(ResourceDesc::buffer(4)), sampled),
        ResolveError::NotTexture2d { .. }
    );
    let decode = ResolveRegion::new(R8Uint, DecodeSamplerFeedback);
    assert_refused!(decode.check(flat, sampled), ResolveError::NotAFeedbackMap { .. });
}

#[test]
fn the_format_is_typed_and_suits_both_sides_and_the_mode() {
    let (dst, src) = pair(R8G8B8A8Typeless, RT);
    let check = |format, mode| ResolveRegion::new(format, mode).check(dst, src);
    assert!(check(R8G8B8A8UnormSrgb, Average).is_ok() && check(R8G8B8A8Uint, Max).is_ok());
    assert_refused!(check(R8G8B8A8Uint, Average), ResolveError::AverageOfIntegers { .. });
    for format in [Unknown, R8G8B8A8Typeless, R32Float] {
        assert_refused!(check(format, Average), ResolveError::FormatNotCastable { .. });
    }
}

#[test]
fn a_depth_format_stands_for_the_reader_of_each_plane() {
    let (dst, src) = pair(R24G8Typeless, DS);
    let check = |format, mode, to, from| {
        ResolveRegion::new(format, mode).with_subresources(to, from).check(dst, src)
    };
    assert_eq!(check(D24UnormS8Uint, Average, 0, 0).unwrap().unwrap().format, R24UnormX8Typeless);
    assert_eq!(check(D24UnormS8Uint, Min, 2, 1).unwrap().unwrap().format, X24TypelessG8Uint);
    assert_refused!(check(D24UnormS8Uint, Average, 2, 1), ResolveError::AverageOfIntegers { .. });
    assert_refused!(
        check(D24UnormS8Uint, Min, 2, 0),
        ResolveError::PlanesDiffer { src: 0, dst: 1 }
    );
    assert_refused!(check(X24TypelessG8Uint, Min, 0, 0), ResolveError::FormatMissesPlane { .. });
    assert_refused!(check(D24UnormS8Uint, Min, 4, 0), ResolveError::NoSuchSubresource { .. });
}

#[test]
fn a_region_lies_inside_both_sides() {
    let (dst, src) = pair(R8Unorm, RT);
    let into_mip = ResolveRegion::new(R8Unorm, Average).with_subresources(1, 0);
    let check = |position, rect| into_mip.with_rect(position, rect).check(dst, src);
    assert!(check([0, 0], Rect::new(8, 8, 16, 16)).unwrap().unwrap().overwrites);
    assert_eq!(check([0, 0], Rect::new(3, 3, 3, 9)), Ok(None));
    assert_refused!(into_mip.check_whole(dst, src), ResolveError::SizesDiffer { .. });
    for rect in [Rect::new(-1, 0, 4, 4), Rect::new(0, 12, 4, 17)] {
        assert_refused!(check([0, 0], rect), ResolveError::RectOutside { .. });
    }
    for position in [[5, 0], [0, u32::MAX]] {
        assert_refused!(
            check(position, Rect::new(0, 0, 4, 4)),
            ResolveError::DestinationTooSmall { .. }
        );
    }
}
