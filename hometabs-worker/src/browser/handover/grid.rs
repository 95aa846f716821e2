//! The part of the window that a picture shows, and its squares. Pure.

use hometabs_proto::chrome::Point;

use crate::gate::scene::Rectangle;

/// Telegram shows this many buttons in a row.
const MOST: u8 = 8;
const ZOOMED: u8 = 6;
/// A zoom shows this many of the squares before it, so that a neighbour's edge is in reach too.
const ZOOM_SPAN: f64 = 2.5;
const SMALLEST_SIDE: f64 = 30.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grid {
    /// In the window's pixels.
    pub region: Rectangle,
    pub columns: u8,
    pub rows: u8,
}

impl Grid {
    pub fn whole(width: f64, height: f64) -> Self {
        let rows = (height / width * f64::from(MOST)).round() as u8;
        Self { region: Rectangle { x: 0.0, y: 0.0, width, height }, columns: MOST, rows: rows.clamp(1, MOST) }
    }

    pub fn zoom(&self, at: Point, window: Rectangle) -> Self {
        let side = (self.square().x * ZOOM_SPAN).max(SMALLEST_SIDE).min(window.width).min(window.height).floor();
        let start = |middle: f64, room: f64| (middle - side / 2.0).min(room - side).max(0.0).floor();
        let region =
            Rectangle { x: start(at.x, window.width), y: start(at.y, window.height), width: side, height: side };
        Self { region, columns: ZOOMED, rows: ZOOMED }
    }

    /// One square's width and height.
    pub fn square(&self) -> Point {
        Point { x: self.region.width / f64::from(self.columns), y: self.region.height / f64::from(self.rows) }
    }

    pub fn middle_of(&self, column: u8, row: u8) -> Option<Point> {
        let (Point { x: width, y: height }, Rectangle { x, y, .. }) = (self.square(), self.region);
        let point = Point { x: x + width * (f64::from(column) + 0.5), y: y + height * (f64::from(row) + 0.5) };
        (column < self.columns && row < self.rows).then_some(point)
    }
}

pub fn overlap(a: Rectangle, b: Rectangle) -> Option<Rectangle> {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let (width, height) = ((a.x + a.width).min(b.x + b.width) - x, (a.y + a.height).min(b.y + b.height) - y);
    (width > 0.0 && height > 0.0).then_some(Rectangle { x, y, width, height })
}

pub fn middle(place: Rectangle) -> Point {
    Point { x: place.x + place.width / 2.0, y: place.y + place.height / 2.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_zooms_reach_any_point_to_a_few_pixels() {
        let whole = Grid::whole(1280.0, 757.0);
        for (x, y) in
            (0..1280).step_by(61).flat_map(|x| (0..757).step_by(47).map(move |y| (f64::from(x), f64::from(y))))
        {
            let nearest = |grid: &Grid| {
                let (column, row) = ((x - grid.region.x) / grid.square().x, (y - grid.region.y) / grid.square().y);
                grid.middle_of(column as u8, row as u8).expect("the point is still in the picture")
            };
            let grid = (0..3).fold(whole, |grid, _| grid.zoom(nearest(&grid), whole.region));
            assert_eq!(overlap(grid.region, whole.region), Some(grid.region));
            assert!((nearest(&grid).x - x).abs() < 7.0 && (nearest(&grid).y - y).abs() < 7.0);
        }
        assert_eq!(whole.middle_of(0, 5), None);
    }
}
