//! Turns input into the events of a real mouse and keyboard.

use futures_util::future::try_join_all;
use hometabs_proto::chrome::{Fault, Input, Point};
use serde_json::{Value, json};

use super::page::Page;
use crate::browser::steps::keys;

type Event = (&'static str, Value);

/// Pages tell a drag from a click by the moves in between.
const DRAG_MOVES: usize = 8;

impl Page {
    pub async fn input(&self, inputs: Vec<Input>) -> Result<(), Fault> {
        self.obstacle().map_or(Ok(()), Err)?;
        let sent = async {
            for input in inputs {
                match input {
                    Input::Drag { from, through } => self.drag(from, &through).await?,
                    Input::Move(at) => self.dispatch(vec![mouse("mouseMoved", at, "none", 0)]).await?,
                    Input::Click { at, count, right } => self.dispatch(click(at, count, right)).await?,
                    Input::Key { key, held } => self.dispatch(key_press(&key, &held)).await?,
                    Input::Text(text) => self.dispatch(vec![("Input.insertText", json!({ "text": text }))]).await?,
                }
            }
            Ok(())
        };
        match self.attend(sent).await {
            // The input itself has opened a dialog, left the page or closed the tab.
            Err(Fault::Dialog | Fault::Loading | Fault::NoDocument | Fault::NoTab) => Ok(()),
            outcome => outcome,
        }
    }

    /// Sends the events together. A move on its own waits for the next frame, and a press behind it does not.
    async fn dispatch(&self, events: Vec<Event>) -> Result<(), Fault> {
        try_join_all(events.into_iter().map(|(method, params)| self.send(method, params))).await.map(drop)
    }

    async fn drag(&self, from: Point, through: &[Point]) -> Result<(), Fault> {
        // The system would otherwise take over an HTML drag, and follow the real pointer.
        let intercept = |enabled: bool| ("Input.setInterceptDrags", json!({ "enabled": enabled }));
        self.change(|owned| owned.dragged = None);
        self.dispatch(vec![
            intercept(true),
            mouse("mouseMoved", from, "none", 0),
            mouse("mousePressed", from, "left", 1),
        ])
        .await?;
        let (mut to, moves) = (from, DRAG_MOVES.div_ceil(through.len().max(1)));
        for &next in through {
            let from = std::mem::replace(&mut to, next);
            for step in 1..=moves {
                let share = step as f64 / moves as f64;
                let at = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
                self.dispatch(vec![mouse("mouseMoved", at, "left", 0)]).await?;
            }
        }
        if let Some(data) = self.read(|owned| owned.dragged.clone()).flatten() {
            for kind in ["dragEnter", "dragOver", "drop"] {
                self.send("Input.dispatchDragEvent", json!({ "type": kind, "x": to.x, "y": to.y, "data": data }))
                    .await?;
            }
        }
        self.dispatch(vec![mouse("mouseReleased", to, "left", 1), intercept(false)]).await
    }
}

fn mouse(kind: &str, Point { x, y }: Point, button: &str, count: u8) -> Event {
    let buttons = match (kind, button) {
        ("mouseReleased", _) | (_, "none") => 0,
        (_, "right") => 2,
        _ => 1,
    };
    let params = json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": count });
    ("Input.dispatchMouseEvent", params)
}

fn click(at: Point, count: u8, right: bool) -> Vec<Event> {
    let button = if right { "right" } else { "left" };
    let presses =
        (1..=count).flat_map(|nth| ["mousePressed", "mouseReleased"].map(|kind| mouse(kind, at, button, nth)));
    [mouse("mouseMoved", at, "none", 0)].into_iter().chain(presses).collect()
}

fn key_press(name: &str, held: &[String]) -> Vec<Event> {
    const SHIFT: usize = 8;
    let modifiers: usize = keys::MODIFIERS
        .iter()
        .enumerate()
        .filter(|(_, modifier)| held.iter().any(|held| held == *modifier))
        .map(|(bit, _)| 1 << bit)
        .sum();
    let key = keys::describe(name);
    let text = if modifiers & !SHIFT == 0 { key.text.as_str() } else { "" };
    // On macOS editing shortcuts belong to the menu bar, which these events do not pass through.
    let shortcut = held.iter().any(|held| held == "Control" || held == "Meta");
    let commands = match name {
        "a" if shortcut => vec!["selectAll"],
        "z" if shortcut => vec![if modifiers & SHIFT == 0 { "undo" } else { "redo" }],
        _ => Vec::new(),
    };
    let up = json!({ "type": "keyUp", "key": name, "code": key.code, "windowsVirtualKeyCode": key.number, "modifiers": modifiers });
    let mut down = up.clone();
    down["type"] = if text.is_empty() { "rawKeyDown" } else { "keyDown" }.into();
    down["text"] = text.into();
    down["commands"] = commands.into();
    vec![("Input.dispatchKeyEvent", down), ("Input.dispatchKeyEvent", up)]
}
