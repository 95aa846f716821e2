//! What the user's own hand sends to this worker, kept until its part of the worker takes it.

use hometabs_proto::handover::{Hidden, PageRequest, ToHandover};
use tokio::sync::{Mutex, mpsc};

#[derive(Default)]
pub struct UserInput {
    /// Each is run in place of an errand.
    pub requests: Queue<PageRequest>,
    /// `/browser` in the middle of an errand, with its address.
    pub takeovers: Queue<String>,
    pub screenshots: Queue<()>,
    pub moves: Queue<String>,
    pub hidden: Queue<Hidden>,
}

impl UserInput {
    pub fn hear(&self, order: ToHandover) {
        match order {
            ToHandover::Run(request) => self.requests.put(request),
            ToHandover::Interject(PageRequest::Browser { address }) => self.takeovers.put(address),
            ToHandover::Interject(PageRequest::Screenshot) => self.screenshots.put(()),
            ToHandover::Hide(all) => all.into_iter().for_each(|hidden| self.hidden.put(hidden)),
            ToHandover::Move(words) => self.moves.put(words.0),
        }
    }
}

/// A queue with one reader at a time. Only a person's messages fill it.
pub struct Queue<T>(mpsc::UnboundedSender<T>, Mutex<mpsc::UnboundedReceiver<T>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self(sender, Mutex::new(receiver))
    }
}

impl<T> Queue<T> {
    pub fn put(&self, item: T) {
        let _ = self.0.send(item);
    }

    pub async fn next(&self) -> T {
        self.1.lock().await.recv().await.expect("the queue holds its own sender")
    }

    pub fn take(&self) -> Option<T> {
        self.1.try_lock().ok()?.try_recv().ok()
    }

    /// Returns whether anything was there.
    pub fn clear(&self) -> bool {
        std::iter::from_fn(|| self.take()).count() > 0
    }
}
