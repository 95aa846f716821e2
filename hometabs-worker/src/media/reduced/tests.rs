//! libjpeg-turbo is the judge.

use hometabs_testkit::fuzz;
use image::{Rgb, RgbImage};
use turbojpeg::{Decompressor, Image, PixelFormat, ScalingFactor, Subsamp};

use super::*;
use crate::media::tests::{camera_jpeg, noise};

const WITH_RESTARTS: [&[u8]; 2] =
    [include_bytes!("../samples/restarts.jpg"), include_bytes!("../samples/restarts-progressive.jpg")];

fn ours(file: &[u8], least: (u32, u32)) -> Option<[GrayImage; 3]> {
    let mut headers = JpegDecoder::new(ZCursor::new(file));
    headers.decode_headers().ok()?;
    decode(file, &mut headers, [least; 3])
}

#[test]
fn at_full_size_every_sample_is_right() {
    let samplings = [Subsamp::None, Subsamp::Sub2x1, Subsamp::Sub1x2, Subsamp::Sub2x2, Subsamp::Sub4x1];
    // 100 gives the longest codes, and 20 long runs of zeros and of empty blocks.
    let both = |(sampling, quality)| [false, true].map(|it| camera_jpeg(&noise(141, 19), sampling, quality, it));
    let files = samplings.into_iter().zip([100, 20, 95, 75, 50]).flat_map(both);
    for (at, file) in files.chain(WITH_RESTARTS.map(Vec::from)).enumerate() {
        let theirs = turbojpeg::decompress_to_yuv(&file).unwrap();
        let mut rest = &theirs.pixels[..];
        let sizes = [theirs.y_size(), theirs.uv_size(), theirs.uv_size()];
        for (plane, (width, height)) in ours(&file, (999, 999)).unwrap().iter().zip(sizes) {
            let theirs = rest.split_off(..width * height).unwrap();
            for (x, y, sample) in plane.enumerate_pixels() {
                assert!(sample[0].abs_diff(theirs[y as usize * width + x as usize]) <= 1, "file {at} at {x}, {y}");
            }
        }
    }
}

#[test]
fn reduced_it_keeps_its_shapes_and_loses_its_grain() {
    let grain = noise(160, 48);
    let picture = RgbImage::from_fn(160, 48, |x, y| {
        let shape = 120.0 + 50.0 * (x as f32 / 7.0).sin() + 50.0 * (y as f32 / 5.0).cos();
        Rgb(grain[(x, y)].0.map(|grain| shape as u8 + grain / 20))
    });
    let [plain, progressive] = [false, true].map(|it| camera_jpeg(&picture, Subsamp::Sub2x2, 98, it));
    for step in [2, 4, 8] {
        let (width, height) = (160 / step, 48 / step);
        let planes = ours(&plain, (width as u32, height as u32)).unwrap();
        assert_eq!(ours(&progressive, (width as u32, height as u32)).unwrap(), planes);

        let (mut judge, mut theirs) = (Decompressor::new().unwrap(), vec![0; width * height]);
        judge.set_scaling_factor(ScalingFactor::new(1, step)).unwrap();
        let image = Image { pixels: &mut theirs[..], width, pitch: width, height, format: PixelFormat::GRAY };
        judge.decompress(&plain, image).unwrap();
        assert_eq!(planes[0].len(), theirs.len());
        assert!(planes[0].iter().zip(theirs).all(|(ours, theirs)| ours.abs_diff(theirs) <= 5), "at 1/{step}");
    }
}

#[test]
fn fuzz_damage_is_no_panic_and_a_file_that_breaks_off_is_left_alone() {
    let mut random = fastrand::Rng::with_seed(3);
    let plain = [false, true].map(|it| camera_jpeg(&noise(24, 20), Subsamp::Sub2x2, 90, it));
    let files: [&[u8]; 4] = [&plain[0], &plain[1], WITH_RESTARTS[0], WITH_RESTARTS[1]];
    for _ in 0..fuzz::rounds(40) {
        let (mut file, edge) = (files[random.usize(..4)].to_vec(), random.u32(1..40));
        assert!(ours(&file[..random.usize(..file.len() - 2)], (edge, edge)).is_none());
        let at = random.usize(..file.len());
        file[at] = random.u8(..);
        ours(&file, (edge, edge));
    }
}
