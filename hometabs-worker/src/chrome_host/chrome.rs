//! One running Chrome: its pipe, and the task that follows its events until it exits.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, anyhow};
use futures_util::{FutureExt, future::try_join};
use hometabs_proto::chrome::Fault;
use serde_json::json;
use tokio::{sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    cdp::{BROWSER, Cdp, Message, text},
    files::Files,
    launch::{Launch, Process},
    page::Page,
    proxy::Proxy,
    tabs::{Command, Tabs, auto_attach},
    traffic::interception,
};

const START_LIMIT: Duration = Duration::from_secs(60);
const FROZEN_AFTER: Duration = Duration::from_secs(20);
const EXIT_GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Chrome {
    pub cdp: Cdp,
    pub tabs: watch::Sender<Tabs>,
    pub exited: CancellationToken,
    pub proxy: Arc<Proxy>,
    pub files: Files,
    frozen: CancellationToken,
}

impl Chrome {
    pub async fn start(launch: &Launch, tabs: watch::Sender<Tabs>) -> anyhow::Result<Self> {
        let proxy = Proxy::start(hyper_util::client::proxy::matcher::Matcher::from_system())
            .await
            .context("its proxy has no port")?;
        let started = launch.start(&proxy.flags()).await;
        let Process { mut child, to_chrome, from_chrome } = started.inspect_err(|_| proxy.close())?;
        let chrome = Self {
            cdp: Cdp::new(to_chrome),
            tabs,
            proxy,
            files: Files::new(&launch.folder),
            exited: CancellationToken::new(),
            frozen: CancellationToken::new(),
        };
        let follower = chrome.clone();
        let following = tokio::spawn(async move {
            let listening = follower.cdp.listen(from_chrome, |event| follower.hear(&event));
            follower.frozen.run_until_cancelled(listening).await;
            follower.proxy.close();
            follower.cdp.close();
            follower.tabs.send_modify(Tabs::browser_exited);
            // The profile is free only when the process is gone.
            if timeout(EXIT_GRACE, child.wait()).await.is_err() {
                let _ = child.kill().await;
            }
            follower.files.close();
            follower.exited.cancel();
        });

        chrome.cdp.tell(BROWSER, "Browser.setDownloadBehavior", chrome.files.behavior());

        let intercepting = chrome.cdp.call(BROWSER, "Fetch.enable", interception());
        let targets = auto_attach(&["page", "shared_worker", "service_worker"]);
        let attaching = chrome.cdp.call(BROWSER, "Target.setAutoAttach", targets);
        let attached = timeout(START_LIMIT, try_join(intercepting, attaching)).await;
        let ready = attached.context("it did not answer").and_then(|answer| {
            answer.map_err(|fault| match fault {
                Fault::Failed { reason } => anyhow!("it cannot be guarded ({reason})"),
                _ => anyhow!("it exited at once"),
            })
        });
        ready.inspect_err(|_| {
            chrome.proxy.close();
            following.abort();
        })?;
        Ok(chrome)
    }

    fn hear(&self, event: &Message) {
        if event.method == "Fetch.authRequired" {
            let answer = self.proxy.answer(&event.params["authChallenge"]);
            let params = json!({ "requestId": event.params["requestId"], "authChallengeResponse": answer });
            return self.cdp.tell(BROWSER, "Fetch.continueWithAuth", params);
        }
        if !self.hear_of_files(event) {
            self.update(|tabs| tabs.apply(event));
        }
    }

    /// Changes the tabs, and sends the commands that the change calls for.
    pub fn update(&self, change: impl FnOnce(&mut Tabs) -> Vec<Command>) {
        self.tabs.send_modify(|tabs| {
            for Command { session, method, params } in change(tabs) {
                self.cdp.tell(&session, method, params);
            }
        });
    }

    pub async fn new_tab(&self, owner: &str) -> Result<String, Fault> {
        // A tab behind another in the same window draws nothing and takes input slowly.
        // In the background, the window leaves the keyboard with whoever is using the computer.
        let window = json!({ "url": "about:blank", "newWindow": true, "background": true });
        let created = self.cdp.call(BROWSER, "Target.createTarget", window);
        let created = timeout(START_LIMIT, created).await.map_err(|_| Fault::Unresponsive)??;
        let id = text(&created["targetId"]).to_owned();
        let _ = timeout(START_LIMIT, self.tabs.subscribe().wait_for(|tabs| tabs.is_unowned(&id))).await;
        self.update(|tabs| tabs.adopt(owner, &id, None));
        let session = self.tabs.borrow().get(&id).map(|owned| owned.session.clone()).ok_or(Fault::NoTab)?;
        // A tab that navigates while it is still being set up crashes, and commands are answered in order.
        let page = Page { chrome: self.clone(), id, session };
        let ready = page.attend(page.send("Page.getFrameTree", json!({}))).await;
        ready.inspect_err(|_| self.update(|tabs| tabs.close(&page.id)))?;
        Ok(page.id)
    }

    /// No event tells of a new title. No page can delay this answer, so it also finds out a frozen Chrome, which is ended.
    pub async fn read_titles(&self) {
        let Ok(listed) = timeout(FROZEN_AFTER, self.cdp.call(BROWSER, "Target.getTargets", json!({}))).await else {
            self.proxy.close();
            self.frozen.cancel();
            return self.exited.cancelled().await;
        };
        let Ok(listed) = listed else {
            return;
        };
        self.tabs.send_modify(|tabs| {
            for target in listed["targetInfos"].as_array().into_iter().flatten() {
                if let Some(owned) = tabs.get_mut(text(&target["targetId"])) {
                    text(&target["title"]).clone_into(&mut owned.tab.title);
                }
            }
        });
    }

    /// Chrome writes cookies to disk every 30 seconds, so a crash would lose a fresh login. It also writes them
    /// whenever some are cleared, even those of a site that cannot have any. The writing starts without being awaited.
    pub fn save_cookies(&self, session: &str) -> impl Future<Output = ()> + use<> {
        let nowhere = json!({ "origin": "https://hometabs.invalid", "storageTypes": "cookies" });
        timeout(Duration::from_secs(2), self.cdp.call(session, "Storage.clearDataForOrigin", nowhere)).map(drop)
    }

    /// Asks Chrome to save its profile and exit. On its way out it sends what it holds, so the proxy closes first.
    pub async fn quit(&self) {
        self.proxy.close();
        self.cdp.tell(BROWSER, "Browser.close", json!({}));
        let _ = timeout(EXIT_GRACE, self.exited.cancelled()).await;
    }
}
