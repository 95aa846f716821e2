//! Counts what tool calls cost.

use std::time::{Duration, Instant};

use hometabs_testkit::Value;
use rmcp::model::CallToolResult;

use super::scripts::Tools;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Spent inside calls, so neither the script nor its judging counts.
    pub time: Duration,
    pub calls: usize,
    /// Of the results' text.
    pub bytes: usize,
}

pub struct Metered<T> {
    pub inner: T,
    pub tally: Tally,
}

impl<T> Metered<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, tally: Tally::default() }
    }
}

impl<T: Tools> Tools for Metered<T> {
    async fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let trace = std::env::var_os("BENCH_TRACE").map(|_| format!("{tool} {arguments}"));
        let began = Instant::now();
        let result = self.inner.call(tool, arguments).await;
        let (time, Ok(text) | Err(text)) = (began.elapsed(), &result);
        self.tally.time += time;
        self.tally.calls += 1;
        self.tally.bytes += text.len();
        if let Some(call) = trace {
            eprintln!("> {time:.0?}, {} bytes: {call}\n{text}\n", text.len());
        }
        result
    }
}

pub fn text_of(result: CallToolResult) -> Result<String, String> {
    let text = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
    if result.is_error == Some(true) { Err(text) } else { Ok(text) }
}
