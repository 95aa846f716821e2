//! Dragging, scrolling, and things that only a screenshot shows.

use image::{Rgb, RgbImage};

use super::task::{Task, between};
use crate::scripts::numbers;

super::tasks!(
    circle_center,
    drag_box,
    drag_items,
    draw_circle,
    draw_line,
    grid_coordinate,
    resize_textarea,
    scroll_text_2,
    sign_agreement,
    use_slider,
    use_spinner,
);

/// A click by coordinates.
async fn circle_center(task: &mut Task) {
    let screenshot = task.screenshot().await;
    let [left, top, right, bottom] = bounds(&screenshot, 56..176, |[red, green, blue]| red.max(green).max(blue) < 140);
    task.submit(&[["click", "", &format!("{},{}", left.midpoint(right), top.midpoint(bottom))]]).await;
}

/// The small box may start over the middle of the large one, so it is first moved aside.
async fn drag_box(task: &mut Task) {
    task.submit(&[["drag", "s", "Submit"], ["drag", "s", "L"]]).await;
}

/// A sortable list.
async fn drag_items(task: &mut Task) {
    let items: Vec<_> = task.seen.lines().skip(2).take(5).map(str::to_owned).collect();
    let from = items.iter().position(|item| task.instruction.starts_with(&format!("Drag {item} "))).expect("the item");
    let to = match task.instruction.split_once(&items[from]).expect("the item").1.trim() {
        "to the top." => 0,
        "to the bottom." => 4,
        "up by one position." => from - 1,
        "down by one position." => from + 1,
        position => numbers(position)[0] as usize - 1,
    };
    task.steps(&[["drag", &items[from], &items[to]]]).await;
}

async fn draw_circle(task: &mut Task) {
    let screenshot = task.screenshot().await;
    let [left, top, right, bottom] =
        bounds(&screenshot, 52..176, |[red, green, blue]| green > red.max(blue).saturating_add(50));
    let (x, y) = (f64::from(left.midpoint(right)), f64::from(top.midpoint(bottom)));
    let angles = (0..=16).map(|step| f64::from(step) * std::f64::consts::TAU / 16.0);
    let path: Vec<_> =
        angles.map(|angle| format!("{:.0},{:.0}", x + 20.0 * angle.cos(), y + 20.0 * angle.sin())).collect();
    task.submit(&[["drag", "", &path.join(" to ")]]).await;
}

async fn draw_line(task: &mut Task) {
    let screenshot = task.screenshot().await;
    let [left, top, right, bottom] =
        bounds(&screenshot, 52..176, |[red, green, blue]| red.min(blue) > green.saturating_add(50));
    let (x, y) = (left.midpoint(right), top.midpoint(bottom));
    let (across, down) = if task.instruction.contains("vertical") { (0, 26) } else { (26, 0) };
    task.submit(&[["drag", "", &format!("{},{} to {},{}", x - across, y - down, x + across, y + down)]]).await;
}

/// Dots in SVG, column by column from the top left.
async fn grid_coordinate(task: &mut Task) {
    let [x, y] = [task.between("(", ","), task.between(",", ")")].map(|it| it.parse::<i64>().expect("a number"));
    let dot = task.nth("clickable", ((x + 2) * 5 + 2 - y) as usize);
    task.click(&dot).await;
}

async fn resize_textarea(task: &mut Task) {
    let change = if task.instruction.contains("larger") { 15 } else { -15 };
    let (across, down) = if task.instruction.contains("width") { (change, 0) } else { (0, change) };
    let screenshot = task.screenshot().await;
    let [.., right, bottom] = bounds(&screenshot, 56..168, |[red, green, blue]| red.max(green).max(blue) < 200);
    let (x, y) = (right as i32 - 3, bottom as i32 - 3);
    task.steps(&[["drag", "", &format!("{x},{y} to {},{}", x + across, y + down)], ["click", "Submit", ""]]).await;
}

async fn scroll_text_2(task: &mut Task) {
    let end = task.between("to the ", " of");
    task.submit(&[["scroll", "text-area", &end]]).await;
}

/// Its field and button stay disabled until the text has been scrolled.
async fn sign_agreement(task: &mut Task) {
    if !task.instruction.contains("Scroll") {
        return task.click("Cancel").await;
    }
    let (name, button) = (task.quoted(0), task.quoted(1));
    task.steps(&[["scroll", "text-area", "bottom"], ["type", "Name", &name], ["click", &button, ""]]).await;
}

/// Its handle has no role, and only takes the focus.
async fn use_slider(task: &mut Task) {
    let number = |text: &str| text.parse::<i64>().expect("a number");
    let handle = task.nth("clickable", 0);
    let distance =
        number(&task.between("Select ", " with")) - number(between(&task.seen, &format!("[{handle}]\n"), "\n"));
    let key = if distance < 0 { "ArrowLeft" } else { "ArrowRight" };
    let keys = vec![key; distance.unsigned_abs() as usize];
    let batches: Vec<_> = keys.chunks(40).map(|keys| keys.join(" ")).collect();
    task.submit(&batches.iter().map(|keys| ["press", &handle, keys]).collect::<Vec<_>>()).await;
}

/// It ignores keys, and its arrows are marked as hidden, so they are found in a screenshot.
async fn use_spinner(task: &mut Task) {
    let wanted: i64 = task.between("Select ", " with").parse().expect("a number");
    let screenshot = task.screenshot().await;
    let [_, top, right, _] = bounds(&screenshot, 68..95, |[red, ..]| red < 220);
    let arrow = format!("{},{}", right - 8, top + if wanted < 0 { 16 } else { 6 });
    task.submit(&vec![["click", "", &arrow]; wanted.unsigned_abs() as usize]).await;
}

/// Left, top, right and bottom of the pixels of this colour, in these rows of the task's area.
fn bounds(screenshot: &RgbImage, rows: std::ops::Range<u32>, is_wanted: fn([u8; 3]) -> bool) -> [u32; 4] {
    let pixels = screenshot.enumerate_pixels();
    let wanted = pixels.filter(|(x, y, Rgb(colour))| (3..150).contains(x) && rows.contains(y) && is_wanted(*colour));
    wanted.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    })
}
