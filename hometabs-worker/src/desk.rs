//! What the user's own hand sends to this worker, kept until its part of the worker takes it.

use hometabs_proto::hand::{Hidden, ToHand, Wish};
use tokio::sync::{Mutex, mpsc};

#[derive(Default)]
pub struct Desk {
    /// Each is run in place of an errand.
    pub wishes: Tray<Wish>,
    /// `/browser` in the middle of an errand, with its address.
    pub takeovers: Tray<String>,
    pub screenshots: Tray<()>,
    pub moves: Tray<String>,
    pub hidden: Tray<Hidden>,
}

impl Desk {
    pub fn hear(&self, order: ToHand) {
        match order {
            ToHand::Run(wish) => self.wishes.put(wish),
            ToHand::Interject(Wish::Browser { address }) => self.takeovers.put(address),
            ToHand::Interject(Wish::Screenshot) => self.screenshots.put(()),
            ToHand::Hide(all) => all.into_iter().for_each(|hidden| self.hidden.put(hidden)),
            ToHand::Move(words) => self.moves.put(words.0),
        }
    }
}

/// A queue with one reader at a time. Only a person's messages fill it.
pub struct Tray<T>(mpsc::UnboundedSender<T>, Mutex<mpsc::UnboundedReceiver<T>>);

impl<T> Default for Tray<T> {
    fn default() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self(sender, Mutex::new(receiver))
    }
}

impl<T> Tray<T> {
    pub fn put(&self, item: T) {
        let _ = self.0.send(item);
    }

    pub async fn next(&self) -> T {
        self.1.lock().await.recv().await.expect("the tray holds its own sender")
    }

    pub fn take(&self) -> Option<T> {
        self.1.try_lock().ok()?.try_recv().ok()
    }

    /// Returns whether anything was there.
    pub fn clear(&self) -> bool {
        std::iter::from_fn(|| self.take()).count() > 0
    }
}
