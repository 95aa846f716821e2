//! Runs our scripts in a tab's frames. The reader has a world of its own, which the page cannot see or alter.

use std::time::Duration;

use hometabs_proto::chrome::Fault;
use serde_json::{Value, json};

use super::{cdp::text, page::Page};
use crate::browser::page::{READER, WATCH};

/// Holds every remote object that a call makes, so that one command lets go of them.
const OBJECTS: &str = "hometabs";

struct Frame {
    session: String,
    id: String,
    /// The document's node, for a frame that shares its session with its parent.
    document: Option<Value>,
}

impl Page {
    pub async fn call(&self, path: &[u32], request: &str) -> Result<String, Fault> {
        let frame = self.frame(path).await?;
        let world = self.world(&frame).await?;
        let ask = async |reader: &str| {
            let function = format!("(request) => {reader}?.answer(request)");
            let answer = self.run(&frame, &world, &function, request.into(), true).await?;
            Ok(answer["value"].as_str().map(str::to_owned))
        };
        let answer = match ask("globalThis.hometabs").await? {
            Some(answer) => answer,
            None => ask(&format!("(globalThis.hometabs ??= {READER})")).await?.ok_or(Fault::NoDocument)?,
        };
        if answer.ends_with(r#""opaque":true}"#) && self.open_closed_roots(&frame, &world).await? {
            return Box::pin(self.call(path, request)).await;
        }
        Ok(answer)
    }

    /// Gives the watcher a command, and returns whether the page is at rest.
    pub async fn watch(&self, path: &[u32], command: &str, limit: Duration) -> Result<bool, Fault> {
        let frame = self.frame(path).await?;
        let request = json!({ "command": command, "limit": limit.as_millis() as u64 });
        let result = if let Some(document) = &frame.document {
            let node = json!({ "backendNodeId": document, "objectGroup": OBJECTS });
            let document = self.ask(&frame, "DOM.resolveNode", node).await?;
            self.run(&frame, &json!({ "objectId": document["object"]["objectId"] }), WATCH, request, true).await?
        } else {
            let expression = format!("({WATCH})({request})");
            self.ask(&frame, "Runtime.evaluate", json!({ "expression": expression, "awaitPromise": true })).await?["result"].take()
        };
        Ok(result["value"] != false)
    }

    async fn frame(&self, path: &[u32]) -> Result<Frame, Fault> {
        let mut frame = Frame { session: self.session.clone(), id: self.id.clone(), document: None };
        for &owner in path {
            let described = self.describe(&frame, owner).await?;
            let id = text(&described["node"]["frameId"]).to_owned();
            let document = described["node"]["contentDocument"].get("backendNodeId").cloned();
            let own_session = self.read(|owned| owned.frames.get(&id).cloned()).flatten();
            let session = if document.is_some() { frame.session } else { own_session.ok_or(Fault::NoDocument)? };
            frame = Frame { session, id, document };
        }
        Ok(frame)
    }

    /// The session and the node of an element that the page script has numbered.
    pub async fn node(&self, path: &[u32], id: u32) -> Result<(String, Value), Fault> {
        let frame = self.frame(path).await?;
        let node = self.describe(&frame, id).await?["node"]["backendNodeId"].take();
        Ok((frame.session, node))
    }

    async fn describe(&self, frame: &Frame, id: u32) -> Result<Value, Fault> {
        let world = self.world(frame).await?;
        let element = self.run(frame, &world, "(id) => globalThis.hometabs?.element(id)", id.into(), false).await?;
        let described = self.ask(frame, "DOM.describeNode", json!({ "objectId": element["objectId"] })).await;
        self.release(frame);
        described
    }

    /// Asking again for a world of the same name gives the same one, so nothing about it need be remembered.
    async fn world(&self, frame: &Frame) -> Result<Value, Fault> {
        self.ask(frame, "Page.createIsolatedWorld", json!({ "frameId": frame.id, "worldName": "hometabs" })).await
    }

    /// No script can see into a closed shadow root, but the browser can hand one over. Returns whether there were any.
    async fn open_closed_roots(&self, frame: &Frame, world: &Value) -> Result<bool, Fault> {
        let hosts = self.run(frame, world, "() => hometabs.takeOpaque()", Value::Null, false).await?;
        let hosts = self
            .ask(frame, "Runtime.getProperties", json!({ "objectId": hosts["objectId"], "ownProperties": true }))
            .await?;
        let hosts = hosts["result"].as_array().into_iter().flatten().filter_map(|host| host["value"].get("objectId"));
        let described: Vec<_> =
            hosts.map(|host| self.ask(frame, "DOM.describeNode", json!({ "objectId": host, "depth": 0 }))).collect();
        let mut found = false;
        for host in described {
            let root = &host.await?["node"]["shadowRoots"][0];
            if root["shadowRootType"] == "closed" {
                let mut node = world.clone();
                node["backendNodeId"] = root["backendNodeId"].clone();
                node["objectGroup"] = OBJECTS.into();
                let root = json!({ "objectId": self.ask(frame, "DOM.resolveNode", node).await?["object"]["objectId"] });
                self.run(frame, &root, "function () { hometabs.addClosedRoot(this) }", Value::Null, true).await?;
                found = true;
            }
        }
        self.release(frame);
        Ok(found)
    }

    /// Calls a function on an object or in a world, whichever `place` names.
    async fn run(
        &self,
        frame: &Frame,
        place: &Value,
        function: &str,
        argument: Value,
        by_value: bool,
    ) -> Result<Value, Fault> {
        let mut params = place.clone();
        params["functionDeclaration"] = function.into();
        params["arguments"] = json!([{ "value": argument }]);
        params["awaitPromise"] = true.into();
        params["returnByValue"] = by_value.into();
        params["objectGroup"] = OBJECTS.into();
        let mut outcome = self.ask(frame, "Runtime.callFunctionOn", params).await?;
        match outcome.get("exceptionDetails") {
            Some(thrown) => {
                Err(Fault::Failed { reason: text(&thrown["exception"]["description"]).chars().take(300).collect() })
            }
            None => Ok(outcome["result"].take()),
        }
    }

    /// These commands fail only when what they name has gone.
    fn ask(&self, frame: &Frame, method: &str, params: Value) -> impl Future<Output = Result<Value, Fault>> + use<> {
        let answer = self.chrome.cdp.call(&frame.session, method, params);
        async { answer.await.map_err(|fault| if fault == Fault::NoTab { fault } else { Fault::NoDocument }) }
    }

    fn release(&self, frame: &Frame) {
        self.chrome.cdp.tell(&frame.session, "Runtime.releaseObjectGroup", json!({ "objectGroup": OBJECTS }));
    }
}
