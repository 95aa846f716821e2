//! What the user adds to a running errand, from its arrival until the model is given it.

use hometabs_proto::{files::Attachment, worker::FromWorker};
use tokio::sync::watch;

use super::Runner;

const HEADING: &str = "[Hometabs paused you because the user adds the words below to the errand. The pause is no \
                       denial. Go on as they now want it, and repeat nothing that is already done.]";

#[derive(Clone, Default)]
pub struct Corrections(watch::Sender<Vec<(String, Vec<Attachment>)>>);

impl Corrections {
    pub fn add(&self, prompt: String, attachments: Vec<Attachment>) {
        self.0.send_modify(|unread| unread.push((prompt, attachments)));
    }

    /// What an errand left unread is the gateway's again, and must not reach the next one.
    pub fn take(&self) -> Vec<(String, Vec<Attachment>)> {
        self.0.send_replace(Vec::new())
    }

    pub(super) async fn arrived(&self) {
        let _ = self.0.subscribe().wait_for(|unread| !unread.is_empty()).await;
    }
}

impl Runner {
    /// The message that gives the model all unread corrections.
    pub(super) async fn read_corrections(&mut self) -> String {
        let (unread, attachments): (Vec<_>, Vec<_>) = self.toolbox.corrections.take().into_iter().unzip();
        unread.iter().for_each(|_| self.reporter.send(FromWorker::Corrected));
        let words = unread.join("\n\n");
        self.toolbox.gate.errand().hear(&words);
        self.show(&attachments.concat()).await;
        // Leave to confirm was given for the errand as it stood.
        self.toolbox.gate.end_review();
        self.corrected_by += &format!("\n\n{words}");
        format!("{HEADING}\n\n{words}")
    }
}
