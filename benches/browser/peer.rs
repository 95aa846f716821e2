//! Playwright MCP and chrome-devtools-mcp, each used as well as its typed tools allow.
//!
//! Both fill a form in one call. Playwright takes no snapshots of its own accord, names a control by a locator
//! without reading the page, as Hometabs' script does, submits with the last field, and waits as briefly as the errands allow. chrome-devtools-mcp, which has no
//! search, returns its snapshot with the action. Neither runs JavaScript, which a gate could not judge.

use hometabs_testkit::wait::within;
use hometabs_testkit::{Value, json};

use super::mcp::Server;
use super::meter::{Metered, Tally};
use super::scripts::{Agent, Control, Step, Tools, Verb, pick};
use super::{Contender, Measured};

pub struct Peer {
    pub tools: Metered<Server>,
    is_playwright: bool,
    /// What it has shown of the page since the last action.
    seen: String,
}

impl Peer {
    pub fn new(contender: Contender, server: Server) -> Self {
        Self { tools: Metered::new(server), is_playwright: contender == Contender::Playwright, seen: String::new() }
    }

    async fn call(&mut self, tool: &str, arguments: Value) {
        let before = self.tools.tally;
        let calling = async {
            loop {
                match self.tools.call(tool, arguments.clone()).await {
                    // The page has not come yet. As in `look_for`, only the last try counts as a call and as text.
                    Err(error) if error.contains("does not match any elements") => {
                        (self.tools.tally.calls, self.tools.tally.bytes) = (before.calls, before.bytes);
                    }
                    result => return result,
                }
            }
        };
        let result = within(&format!("{tool} {arguments}"), calling).await;
        self.seen = result.unwrap_or_else(|error| panic!("{tool} {arguments} failed: {error}"));
    }

    /// Looks until `found` succeeds. Only the last look counts as a call and as text: a peer may answer before the
    /// page has changed, and a model's own delay would hide that.
    async fn look_for<T>(&mut self, pattern: &str, found: impl Fn(&Self) -> Option<T>) -> T {
        let before = self.tools.tally;
        let (tool, arguments) =
            if self.is_playwright { ("browser_find", json!({"regex": pattern})) } else { ("take_snapshot", json!({})) };
        let looking = async {
            loop {
                if let Some(found) = found(self) {
                    return found;
                }
                (self.tools.tally.calls, self.tools.tally.bytes) = (before.calls, before.bytes);
                self.seen = self.tools.call(tool, arguments.clone()).await.unwrap_or_default();
            }
        };
        within(&format!("{tool} to show {pattern}"), looking).await
    }

    /// The refs of the steps' controls, or locators for those that Playwright has not shown.
    async fn targets(&mut self, steps: &[Step]) -> Vec<String> {
        let all = |peer: &Self| -> Option<Vec<String>> {
            let controls: Vec<_> = peer.seen.lines().filter_map(control).collect();
            steps.iter().map(|step| Some(pick(&controls, step.role, &step.name)?.reference.clone())).collect()
        };
        if self.is_playwright {
            return all(self).unwrap_or_else(|| steps.iter().map(locator).collect());
        }
        self.look_for("the controls", all).await
    }

    async fn act_with_playwright(&mut self, fields: &[(&Step, &String)], (last, target): (&Step, &String)) {
        let field = |(step, target): &(&Step, &String)| json!({"target": target, "name": step.name, "type": step.role, "value": value(step)});
        if !fields.is_empty() {
            self.call("browser_fill_form", json!({"fields": fields.iter().map(field).collect::<Value>()})).await;
        }
        match last.verb {
            Verb::Submit => {
                self.call("browser_type", json!({"target": target, "text": last.text, "submit": true})).await
            }
            _ => self.call("browser_click", json!({"target": target})).await,
        }
    }

    async fn act_with_devtools(&mut self, fields: &[(&Step, &String)], last: (&Step, &String)) {
        let submits = last.0.verb == Verb::Submit;
        let fields = fields.iter().chain(submits.then_some(&last));
        let elements: Vec<_> = fields.map(|(step, uid)| json!({"uid": uid, "value": value(step)})).collect();
        if !elements.is_empty() {
            self.call("fill_form", json!({"elements": elements})).await;
        }
        if submits {
            self.call("press_key", json!({"key": "Enter", "includeSnapshot": true})).await;
        } else {
            self.call("click", json!({"uid": last.1, "includeSnapshot": true})).await;
        }
    }
}

impl Agent for Peer {
    async fn begin(&mut self, _errand: &str) {
        self.seen.clear();
    }

    async fn open(&mut self, url: &str) {
        self.call(if self.is_playwright { "browser_navigate" } else { "navigate_page" }, json!({"url": url})).await;
        self.seen.clear();
    }

    async fn act(&mut self, steps: &[Step]) {
        let targets = self.targets(steps).await;
        let steps: Vec<_> = steps.iter().zip(&targets).collect();
        let (last, fields) = steps.split_last().expect("at least one step");
        assert!(matches!(last.0.verb, Verb::Click | Verb::Submit), "a batch ends by clicking or submitting");
        if self.is_playwright {
            self.act_with_playwright(fields, *last).await;
        } else {
            self.act_with_devtools(fields, *last).await;
        }
    }

    async fn read(&mut self, words: &str) -> String {
        self.look_for(&escaped(words), |peer| Some(page_text(&peer.seen).split_once(words)?.1.to_owned())).await
    }
}

impl Measured for Peer {
    fn tally(&mut self) -> &mut Tally {
        &mut self.tools.tally
    }

    async fn view(&mut self) {
        self.call(if self.is_playwright { "browser_snapshot" } else { "take_snapshot" }, json!({})).await;
    }
}

fn locator(step: &Step) -> String {
    let name = format!(r"/^\W*({})\W*$/", escaped(&step.name));
    let by_role = |role: &str| format!("getByRole('{role}', {{ name: {name} }})");
    match step.role {
        "textbox" => format!("{}.or({}).first()", by_role("textbox"), by_role("searchbox")),
        role => format!("{}.first()", by_role(role)),
    }
}

fn value(step: &Step) -> &str {
    if step.verb == Verb::Check { "true" } else { &step.text }
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| "[]().?*+/".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Reads `- button "Save" [ref=e4]` or `uid=1_4 button "Save"`.
fn control(line: &str) -> Option<Control> {
    let line = line.trim();
    let (uid, node) = match line.strip_prefix("uid=") {
        Some(rest) => rest.split_once(' ').map(|(uid, node)| (Some(uid), node))?,
        None => (None, line.strip_prefix("- ")?.trim_start_matches('\'')),
    };
    let (role, rest) = node.split_once(' ').unwrap_or((node, ""));
    let name = rest.strip_prefix('"').and_then(|rest| rest.split('"').next()).unwrap_or_default();
    let reference = uid.or_else(|| Some(line.split_once("[ref=")?.1.split_once(']')?.0))?.to_owned();
    Some(Control { role: role.to_owned(), name: name.to_owned(), reference })
}

/// A snapshot's words, without its refs and addresses or the remarks around it.
fn page_text(result: &str) -> String {
    let is_node = |line: &&str| ["- ", "uid="].iter().any(|start| line.starts_with(start)) && !line.contains("/url:");
    let is_markup = |word: &&str| word.starts_with('[') || word.contains('=');
    let words = result.lines().map(str::trim).filter(is_node).flat_map(|line| line.split(' '));
    words.filter(|word| !is_markup(word)).collect::<Vec<_>>().join(" ")
}
