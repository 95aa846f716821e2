//! Draws the grid and the numbers on a screenshot, large enough for a phone. The page cannot hide or move them.

use hometabs_proto::chrome::Point;
use image::{
    Rgb, RgbImage,
    imageops::{self, FilterType},
};

use super::grid::{Grid, overlap};
use crate::{browser::approval::marking::paint, gate::scene::Rectangle};

const ZOOMED_WIDTH: f64 = 840.0;
/// For the names of the columns and rows.
const MARGIN: f64 = 44.0;
/// The side of one dot of a character.
const DOT: f64 = 4.0;
const PAPER: Rgb<u8> = Rgb([255, 255, 255]);
const INK: Rgb<u8> = Rgb([0, 0, 0]);
const LINE: Rgb<u8> = Rgb([0, 90, 220]);
const BADGE: Rgb<u8> = Rgb([255, 214, 0]);
const OUTLINE: Rgb<u8> = Rgb([235, 130, 0]);
const TAP: Rgb<u8> = Rgb([230, 0, 40]);

/// Seven rows of five dots for each of 0 to 9 and A to H.
const GLYPHS: [[u8; 7]; 18] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
    [14, 17, 17, 31, 17, 17, 17],
    [30, 17, 17, 30, 17, 17, 30],
    [14, 17, 16, 16, 16, 17, 14],
    [30, 17, 17, 17, 17, 17, 30],
    [31, 16, 16, 30, 16, 16, 31],
    [31, 16, 16, 30, 16, 16, 16],
    [14, 17, 16, 23, 17, 17, 15],
    [17, 17, 17, 31, 17, 17, 17],
];

/// With no numbers the grid is what the user works by, so its lines are solid.
pub fn draw(page: &RgbImage, grid: &Grid, numbers: &[(u8, Rectangle)], tapped: Option<Point>) -> RgbImage {
    let Rectangle { x, y, width, height } = grid.region;
    let scale = if width < f64::from(page.width()) { ZOOMED_WIDTH / width } else { 1.0 };
    let shown = Rectangle { x: MARGIN, y: MARGIN, width: width * scale, height: height * scale };
    let mut image = RgbImage::from_pixel((MARGIN + shown.width) as u32, (MARGIN + shown.height) as u32, LINE);
    if scale == 1.0 {
        imageops::replace(&mut image, page, MARGIN as i64, MARGIN as i64);
    } else {
        let part = imageops::crop_imm(page, x as u32, y as u32, width as u32, height as u32).to_image();
        let part = imageops::resize(&part, shown.width as u32, shown.height as u32, FilterType::Triangle);
        imageops::replace(&mut image, &part, MARGIN as i64, MARGIN as i64);
    }

    let on_picture = |place: &Rectangle| Rectangle {
        x: MARGIN + (place.x - x) * scale,
        y: MARGIN + (place.y - y) * scale,
        width: place.width * scale,
        height: place.height * scale,
    };
    let controls: Vec<_> = numbers.iter().map(|(_, place)| on_picture(place)).collect();
    let mut badges = Vec::new();
    for ((number, _), control) in numbers.iter().zip(&controls) {
        badges.push(place_badge(&image, *control, number.to_string().len(), &controls, &badges));
    }
    draw_grid(&mut image, grid, scale, numbers.is_empty());
    controls.iter().for_each(|control| paint(&mut image, *control, 2.0, Some(-1.0), OUTLINE));
    // Many taps change nothing that can be seen, and the user must know where theirs landed.
    if let Some(Point { x, y }) = tapped {
        let spot = on_picture(&Rectangle { x, y, width: 0.0, height: 0.0 });
        paint(&mut image, spot, 15.0, Some(8.0), PAPER);
        paint(&mut image, spot, 14.0, Some(9.0), TAP);
    }
    for ((number, _), badge) in numbers.iter().zip(badges) {
        paint(&mut image, badge, 2.0, None, INK);
        paint(&mut image, badge, 0.0, None, BADGE);
        write(&mut image, &number.to_string(), badge, INK);
    }
    image
}

fn draw_grid(image: &mut RgbImage, grid: &Grid, scale: f64, solid: bool) {
    let (across, down) = (grid.square().x * scale, grid.square().y * scale);
    let (dash, pitch) = if solid { (12.0, 12) } else { (3.0, 12) };
    for (index, letter) in (0..grid.columns).zip('A'..) {
        let x = MARGIN + across * f64::from(index);
        write(image, &letter.to_string(), Rectangle { x, y: 0.0, width: across, height: MARGIN }, PAPER);
        paint(image, Rectangle { x: x - 1.0, y: 0.0, width: 2.0, height: MARGIN }, 0.0, None, PAPER);
        for y in (MARGIN as u32..image.height()).step_by(pitch) {
            paint(image, Rectangle { x: x - 1.0, y: y.into(), width: 2.0, height: dash }, 0.0, None, LINE);
        }
    }
    for index in 0..grid.rows {
        let y = MARGIN + down * f64::from(index);
        write(image, &(index + 1).to_string(), Rectangle { x: 0.0, y, width: MARGIN, height: down }, PAPER);
        paint(image, Rectangle { x: 0.0, y: y - 1.0, width: MARGIN, height: 2.0 }, 0.0, None, PAPER);
        for x in (MARGIN as u32..image.width()).step_by(pitch) {
            paint(image, Rectangle { x: x.into(), y: y - 1.0, width: dash, height: 2.0 }, 0.0, None, LINE);
        }
    }
}

/// Inside a control that has room for it. Otherwise beside it, where it hides the least.
fn place_badge(
    image: &RgbImage,
    control: Rectangle,
    digits: usize,
    controls: &[Rectangle],
    badges: &[Rectangle],
) -> Rectangle {
    let shown = Rectangle { x: 0.0, y: 0.0, width: image.width().into(), height: image.height().into() };
    let (width, height) = ((6.0 * digits as f64 + 1.0) * DOT, 9.0 * DOT);
    let Rectangle { x, y, width: wide, height: high } = overlap(control, shown).unwrap_or(control);
    let (level, centred) = (y + (high - height) / 2.0, x + (wide - width) / 2.0);
    let corner = (wide >= 2.0 * width && high >= 2.0 * height).then_some((x + 2.0, y + 2.0));
    let end = (wide >= 4.0 * width).then_some((x + wide - width - 2.0, level));
    let beside =
        [(x + wide + 3.0, level), (centred, y + high + 3.0), (centred, y - height - 3.0), (x - width - 3.0, level)];
    let within = |(x, y): (f64, f64)| Rectangle {
        x: x.min(shown.x + shown.width - width).max(0.0),
        y: y.min(shown.y + shown.height - height).max(0.0),
        width,
        height,
    };
    let hidden = |badge: &Rectangle| {
        let area = |other: &Rectangle| overlap(*badge, *other).map_or(0.0, |both| both.width * both.height);
        // A badge that touches two controls could be either's.
        let near = Rectangle { x: badge.x - 6.0, y: badge.y, width: width + 12.0, height };
        let others = controls.iter().filter(|other| **other != control && overlap(near, **other).is_some());
        others.map(|other| area(other) + width).sum::<f64>()
            + 10.0 * badges.iter().map(area).sum::<f64>()
            + detail(image, *badge)
    };
    let choices = corner.into_iter().chain(end).chain(beside).chain([(centred, level)]).map(within);
    corner.map(within).or(choices.min_by(|a, b| hidden(a).total_cmp(&hidden(b)))).unwrap_or(control)
}

/// How many of a sample of its pixels differ from their neighbour, as those of words do.
fn detail(image: &RgbImage, Rectangle { x, y, width, height }: Rectangle) -> f64 {
    let green = |x, y| image.get_pixel_checked(x, y).map_or(0, |pixel| pixel[1]);
    let rows = (y as u32..(y + height) as u32).step_by(3);
    let samples = rows.flat_map(|row| (x as u32..(x + width) as u32).step_by(2).map(move |column| (column, row)));
    samples.filter(|&(x, y)| green(x, y).abs_diff(green(x + 1, y)) > 40).count() as f64
}

/// In the middle of `place`.
fn write(image: &mut RgbImage, text: &str, place: Rectangle, colour: Rgb<u8>) {
    let left = place.x + (place.width - (6.0 * text.len() as f64 - 1.0) * DOT) / 2.0;
    let top = place.y + (place.height - 7.0 * DOT) / 2.0;
    let glyphs = text.chars().filter_map(|sign| GLYPHS.get(sign.to_digit(18)? as usize));
    for (glyph, index) in glyphs.zip(0u8..) {
        for (dots, row) in glyph.iter().zip(0u8..) {
            for column in (0..5u8).filter(|column| dots & (16 >> column) != 0) {
                let (x, y) = (left + f64::from(6 * index + column) * DOT, top + f64::from(row) * DOT);
                paint(image, Rectangle { x, y, width: DOT, height: DOT }, 0.5, None, colour);
            }
        }
    }
}
