//! Makes a picture smaller.

use std::borrow::Cow;

use fast_image_resize::{
    FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::{U8, U8x3, U8x4},
};
use image::{ImageBuffer, Pixel};

type Image<P> = ImageBuffer<P, Vec<u8>>;

/// Never enlarges.
pub fn scaled<P: Pixel<Subpixel = u8>>(image: &Image<P>, edge: u32) -> Option<Cow<'_, Image<P>>> {
    if image.width().max(image.height()) <= edge {
        return Some(Cow::Borrowed(image));
    }
    resized(image, fitted(image.dimensions(), edge)).map(Cow::Owned)
}

pub fn fitted((width, height): (u32, u32), edge: u32) -> (u32, u32) {
    let share = f64::from(edge) / f64::from(width.max(height));
    [width, height].map(|side| ((f64::from(side) * share).round() as u32).max(1)).into()
}

pub fn resized<P: Pixel<Subpixel = u8>>(image: &Image<P>, size: (u32, u32)) -> Option<Image<P>> {
    // By type, as the resizer would otherwise be compiled for every kind of pixel, which takes minutes.
    let samples = match P::CHANNEL_COUNT {
        1 => resize::<U8>(image, image.dimensions(), size),
        3 => resize::<U8x3>(image, image.dimensions(), size),
        _ => resize::<U8x4>(image, image.dimensions(), size),
    };
    Image::from_raw(size.0, size.1, samples?)
}

fn resize<P: PixelTrait>(samples: &[u8], from: (u32, u32), (width, height): (u32, u32)) -> Option<Vec<u8>> {
    let source = TypedImageRef::<P>::from_buffer(from.0, from.1, samples).ok()?;
    let mut resized = vec![0; width as usize * height as usize * size_of::<P>()];
    let mut target = TypedImage::<P>::from_buffer(width, height, &mut resized).ok()?;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Lanczos3));
    Resizer::new().resize_typed(&source, &mut target, &options).ok()?;
    Some(resized)
}
