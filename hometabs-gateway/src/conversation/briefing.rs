//! The prompt for a request, with what the model cannot know from its own history.

use hometabs_proto::text::one_line;

use super::{Request, Thread};

const CONTINUED: &str = "[Hometabs: the request below was cut off, and the user has asked to continue it. Some of its \
                         steps may have taken effect even if you see no record of them. Check how things stand \
                         first, and repeat nothing that is done.]";
const UNFINISHED: &str = "[Hometabs: the previous request was stopped or cut off, perhaps in the middle of a step. \
                          Do not take it up again unless the user asks.]";
const UNKNOWN: &str = "[Hometabs: the user approved the action below, and its outcome is unknown. It may have gone \
                       through. Check on the site before you say or do anything about it.]";
const NO_BROWSER: &str = "[Hometabs: the browser is not available right now, and the user has been told.]";

pub fn briefing(request: &Request, thread: &Thread, no_browser: bool) -> String {
    let history = if request.continued { Some(CONTINUED) } else { thread.unfinished.then_some(UNFINISHED) };
    let unknown = thread.unknown.as_ref().map(|action| format!("{UNKNOWN}\n> {}", one_line(action)));
    let parts = [history, unknown.as_deref(), no_browser.then_some(NO_BROWSER), Some(&request.prompt)];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
