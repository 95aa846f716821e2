//! `/browser` and `/screenshot`, which reach the browser with no model.

use std::{convert::Infallible, pin::pin};

use hometabs_proto::hand::{FromHand, Wish};

use super::{Connection, Toolbox};

impl Toolbox {
    /// Call it between errands.
    pub async fn next_wish(&self) -> Wish {
        loop {
            tokio::select! {
                biased;
                wish = self.user.desk.wishes.next() => return wish,
                _ = self.user.desk.takeovers.next() => self.user.show(FromHand::TooLate),
            }
        }
    }

    pub async fn run_wish(&self, wish: Wish) {
        self.grant(wish).await;
        self.user.show(FromHand::Finished);
    }

    pub async fn show_screenshots(&self) -> Infallible {
        loop {
            self.user.desk.screenshots.next().await;
            self.grant(Wish::Screenshot).await;
        }
    }

    /// The user gets the page when the tool call under way has ended, and the errand does not end before they are done.
    pub async fn beside_user<T>(&self, errand: impl Future<Output = T>) -> T {
        self.inherit();
        let mut errand = Box::pin(errand);
        loop {
            let address = tokio::select! {
                ending = &mut errand => return ending,
                address = self.user.desk.takeovers.next() => address,
            };
            let mut hand_over = pin!(async {
                self.grant(Wish::Browser { address }).await;
                // An impatient second /browser meant this one.
                self.user.desk.takeovers.clear();
            });
            tokio::select! {
                () = &mut hand_over => {}
                ending = &mut errand => {
                    hand_over.await;
                    return ending;
                }
            }
        }
    }

    fn inherit(&self) {
        std::iter::from_fn(|| self.user.desk.hidden.take()).for_each(|hidden| self.gate.inherit(hidden));
    }

    async fn grant(&self, wish: Wish) {
        self.inherit();
        let news = match self.connection().await {
            Ok(Connection { browser, aside: Some(aside) }) => aside.watched(browser.grant(wish)).await,
            Ok(Connection { browser, .. }) => browser.grant(wish).await,
            Err(problem) => Some(FromHand::Failed { reason: format!("The browser is not available: {problem}") }),
        };
        news.into_iter().for_each(|news| self.user.show(news));
    }
}
