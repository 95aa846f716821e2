//! `/browser` and `/screenshot`, which reach the browser with no model.

use std::{convert::Infallible, pin::pin};

use hometabs_proto::handover::{FromHandover, PageRequest};

use super::Toolbox;

impl Toolbox {
    /// Call it between errands.
    pub async fn next_page_request(&self) -> PageRequest {
        loop {
            tokio::select! {
                biased;
                request = self.user.user_input.requests.next() => return request,
                _ = self.user.user_input.takeovers.next() => self.user.show(FromHandover::TooLate),
            }
        }
    }

    pub async fn run_page_request(&self, request: PageRequest) {
        self.grant(request).await;
        self.user.show(FromHandover::Finished);
    }

    pub async fn show_screenshots(&self) -> Infallible {
        loop {
            self.user.user_input.screenshots.next().await;
            self.grant(PageRequest::Screenshot).await;
        }
    }

    /// The user gets the page when the tool call under way has ended, and the errand does not end before they are done.
    pub async fn beside_user<T>(&self, errand: impl Future<Output = T>) -> T {
        self.inherit();
        let mut errand = Box::pin(errand);
        loop {
            let address = tokio::select! {
                ending = &mut errand => return ending,
                address = self.user.user_input.takeovers.next() => address,
            };
            let mut hand_over = pin!(async {
                self.grant(PageRequest::Browser { address }).await;
                // An impatient second /browser meant this one.
                self.user.user_input.takeovers.clear();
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
        std::iter::from_fn(|| self.user.user_input.hidden.take()).for_each(|hidden| self.gate.inherit(hidden));
    }

    async fn grant(&self, request: PageRequest) {
        self.inherit();
        let news = match self.connection().await {
            Ok(connection) => connection.watched(connection.browser.grant(request)).await,
            Err(problem) => Some(FromHandover::Failed { reason: format!("The browser is not available: {problem}") }),
        };
        news.into_iter().for_each(|news| self.user.show(news));
    }
}
