//! Makes a picture fit Claude, or a site's upload form.

use std::{borrow::Cow, io::Cursor, thread};

use fast_image_resize::{
    FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer,
    images::{Image, ImageRef},
};
use image::{DynamicImage, ImageBuffer, ImageFormat, Pixel, Rgb, RgbImage, metadata::Orientation};
use jpeg_encoder::{ColorType, Encoder};

use super::{
    Content, Format, Unreadable, Wanted,
    pixels::{self, Kind, Pixels},
    qr,
};

/// Claude scales anything larger down to this.
const CLAUDE_EDGE: u32 = 1568;
const CLAUDE_FORMATS: [ImageFormat; 4] = [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP];
/// Under Claude's 5 MB for one, and ten of them fit in one request.
const UNCHANGED_BYTES: usize = 2_000_000;
/// Codes are looked for before the picture is scaled for Claude, but in no more than this.
const QR_EDGE: u32 = 3200;
const QUALITY: u8 = 85;
/// Tried in turn on an upload, before its size is given up.
const UPLOAD_QUALITIES: [u8; 3] = [92, 80, 65];
const SMALLEST_EDGE: u32 = 64;

pub fn prepare(bytes: &[u8], kind: Kind, codes: bool) -> Result<Content, Unreadable> {
    let Pixels { image, orientation, long_edge } = pixels::decode(bytes, kind, CLAUDE_EDGE)?;
    let (image, was_opaque) = on_white(image);
    let fits = long_edge <= CLAUDE_EDGE && bytes.len() <= UNCHANGED_BYTES;
    let as_it_is = fits && was_opaque && orientation == Orientation::NoTransforms;
    thread::scope(|scope| {
        let codes = codes.then(|| scope.spawn(|| scaled(&image, QR_EDGE).map(|image| qr::read(&image))));
        let (bytes, format) = match kind {
            Kind::Common(format) if as_it_is && CLAUDE_FORMATS.contains(&format) => (bytes.to_vec(), format),
            _ => {
                let small = scaled(&image, CLAUDE_EDGE).ok_or_else(|| kind.damaged())?;
                let upright = turned(small.into_owned().into(), orientation).into_rgb8();
                (jpeg(&upright, QUALITY).ok_or_else(|| kind.damaged())?, ImageFormat::Jpeg)
            }
        };
        let codes = codes.and_then(|codes| codes.join().ok()?).unwrap_or_default();
        Ok(Content::Image { bytes: bytes.into(), media_type: format.to_mime_type().to_owned(), codes })
    })
}

/// Gives up quality first, and then size. Nothing of the file's metadata, such as where it was taken, is kept.
pub fn convert(bytes: &[u8], wanted: Wanted) -> Result<Vec<u8>, Unreadable> {
    let kind = Kind::of(bytes).ok_or(Unreadable::NoImage)?;
    // The most that a WebP can hold.
    let max_edge = wanted.max_edge.unwrap_or(u32::MAX).clamp(1, 16_383);
    let max_bytes = wanted.max_bytes.unwrap_or(u64::MAX);
    let Pixels { image, orientation, long_edge } = pixels::decode(bytes, kind, max_edge)?;
    let image = turned(image, orientation);
    let keeps_alpha = image.has_alpha() && wanted.format != Format::Jpeg;
    let image: DynamicImage = if keeps_alpha { image.into_rgba8().into() } else { on_white(image).0.into() };
    let qualities = &UPLOAD_QUALITIES[..if wanted.format == Format::Jpeg { UPLOAD_QUALITIES.len() } else { 1 }];
    let mut edge = long_edge.min(max_edge);
    loop {
        let small: Option<DynamicImage> = match &image {
            DynamicImage::ImageRgba8(image) => scaled(image, edge).map(|small| small.into_owned().into()),
            image => image.as_rgb8().and_then(|image| scaled(image, edge)).map(|small| small.into_owned().into()),
        };
        let small = small.ok_or_else(|| kind.damaged())?;
        let mut size = 0;
        for quality in qualities {
            let encoded = encode(&small, wanted.format, *quality).ok_or_else(|| kind.damaged())?;
            size = encoded.len() as u64;
            if size <= max_bytes {
                return Ok(encoded);
            }
        }
        if edge <= SMALLEST_EDGE {
            return Err(Unreadable::CannotShrink);
        }
        // Bytes go with the area.
        let share = (max_bytes as f64 / size as f64).sqrt() * 0.95;
        edge = ((f64::from(edge) * share) as u32).max(SMALLEST_EDGE);
    }
}

/// Also tells whether there was nothing to flatten.
fn on_white(image: DynamicImage) -> (RgbImage, bool) {
    if !image.has_alpha() {
        return (image.into_rgb8(), true);
    }
    let (image, mut was_opaque) = (image.into_rgba8(), true);
    let flat = RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0;
        was_opaque &= alpha == u8::MAX;
        Rgb([red, green, blue].map(|value| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8))
    });
    (flat, was_opaque)
}

fn turned(mut image: DynamicImage, orientation: Orientation) -> DynamicImage {
    image.apply_orientation(orientation);
    image
}

/// Never enlarges.
fn scaled<P: Pixel<Subpixel = u8>>(
    image: &ImageBuffer<P, Vec<u8>>,
    edge: u32,
) -> Option<Cow<'_, ImageBuffer<P, Vec<u8>>>> {
    let long_edge = image.width().max(image.height());
    if long_edge <= edge {
        return Some(Cow::Borrowed(image));
    }
    let [width, height] = [image.width(), image.height()]
        .map(|side| ((f64::from(side) * f64::from(edge) / f64::from(long_edge)).round() as u32).max(1));
    let layout = if P::CHANNEL_COUNT == 4 { PixelType::U8x4 } else { PixelType::U8x3 };
    let source = ImageRef::new(image.width(), image.height(), image.as_raw(), layout).ok()?;
    let mut target = Image::new(width, height, layout);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Lanczos3));
    Resizer::new().resize(&source, &mut target, &options).ok()?;
    ImageBuffer::from_raw(width, height, target.into_vec()).map(Cow::Owned)
}

fn encode(image: &DynamicImage, format: Format, quality: u8) -> Option<Vec<u8>> {
    let format = match format {
        Format::Jpeg => return jpeg(image.as_rgb8()?, quality),
        Format::Png => ImageFormat::Png,
        Format::Webp => ImageFormat::WebP,
        Format::Gif => ImageFormat::Gif,
    };
    let mut encoded = Cursor::new(Vec::new());
    image.write_to(&mut encoded, format).ok()?;
    Some(encoded.into_inner())
}

fn jpeg(image: &RgbImage, quality: u8) -> Option<Vec<u8>> {
    let (width, height) = (image.width().try_into().ok()?, image.height().try_into().ok()?);
    let mut encoded = Vec::new();
    Encoder::new(&mut encoded, quality).encode(image, width, height, ColorType::Rgb).ok()?;
    Some(encoded)
}
