//! The `upload` step: attaches files from the conversation's folder to a page, after a card that names them.

use hometabs_proto::{
    chrome::{Fault, FileInput, FileOp, Guard, Input, Op},
    files::{MAX_OUT, Size, Upload},
};
use serde::Deserialize;

use super::target::Resolved;
use crate::{
    browser::{
        failure::{Failure, is_reaction},
        page::{Call, Element, Purpose},
        session::Session,
        views::refs::Target,
    },
    gate::{action::Gesture, policy::Ruling},
};

const MAX_FILES: usize = 20;

#[derive(Deserialize)]
struct Field {
    id: u32,
    multiple: bool,
}

impl Session {
    /// `target` is a file input, or whatever opens a chooser. Without one, the page's only file input.
    pub async fn upload(&mut self, target: Option<&str>, names: &str) -> Result<(), Failure> {
        // Read before the card, so that what is approved is what goes.
        let files = self.files_named(names).await?;
        let shown: Vec<_> = files.iter().map(|file| format!("{} ({})", file.name, Size::of(&file.bytes))).collect();
        let mut resolved = match target {
            Some(target) => self.resolve(target, Purpose::Facts, None).await?,
            None => self.only_file_input().await?,
        };
        let direct = self.file_input(&resolved.target, false, files.len()).await?;
        if direct.is_none() {
            resolved = self.aim(resolved.target, Purpose::Click, None).await?;
            if resolved.scene.link.is_some() {
                return Err(format!("{} is a link, and takes no file", resolved.target.label).into());
            }
        }
        let resolved = self.clear_input("Upload", Gesture::Upload(&shown.join("|")), resolved).await?;
        let input = match direct {
            Some(input) => input,
            None => self.open_chooser(&resolved, files.len()).await?,
        };
        let (place, guard) = (&resolved.target.place, self.turn.guard);
        let attach = Op::Files(FileOp::Attach { input, files });
        let ops = vec![Op::Watch { frame: place.path() }, attach, Op::Settle { frame: place.path() }];
        self.unsettled = None;
        match self.perform(&place.tab, ops).await?.swap_remove(1) {
            Err(fault) if !is_reaction(&fault) => {
                // A guard that is left tells the journal that nothing went out.
                self.turn.guard = guard.filter(|_| matches!(fault, Fault::Failed { .. }));
                Err(fault.into())
            }
            Err(_) => {
                self.notes.push("The page changed as the file was attached. Check that it arrived.".to_owned());
                Ok(())
            }
            Ok(_) => {
                self.notes.push(format!("Attached {}.", shown.join(", ")));
                Ok(())
            }
        }
    }

    async fn files_named(&self, names: &str) -> Result<Vec<Upload>, Failure> {
        let names: Vec<_> = names.split('|').filter(|name| !name.trim().is_empty()).collect();
        if !(1..=MAX_FILES).contains(&names.len()) {
            return Err(format!("upload takes 1 to {MAX_FILES} file names in text").into());
        }
        let mut files = Vec::new();
        for name in names {
            files.push(self.folder.read(name).await?);
            if Size(files.iter().map(|file| file.bytes.len() as u64).sum()) > MAX_OUT {
                return Err(format!("One step uploads at most {MAX_OUT}").into());
            }
        }
        Ok(files)
    }

    async fn only_file_input(&mut self) -> Result<Resolved, Failure> {
        let place = self.top()?;
        let told = self.ask::<Option<Field>>(&place, Call::FileInput { near: true }).await?;
        let Field { id, .. } = told.outcome.ok_or("The page has no file field, or several. Give upload a ref")?;
        let element = Element { document: told.document, id };
        self.aim(Target { place, element, label: "The file field".to_owned(), mark: None }, Purpose::Facts, None).await
    }

    async fn file_input(&mut self, target: &Target, near: bool, count: usize) -> Result<Option<FileInput>, Failure> {
        match self.ask_of::<Option<Field>>(target, Call::FileInput { near }).await? {
            Some(Field { multiple: false, .. }) if count > 1 => {
                Err(format!("{} takes one file at a time", target.label).into())
            }
            found => Ok(found.map(|Field { id, .. }| FileInput::Element { frame: target.place.path(), id })),
        }
    }

    /// The card was for an upload, and the control may be anything. So its click gets no leave to send.
    async fn open_chooser(&mut self, resolved: &Resolved, count: usize) -> Result<FileInput, Failure> {
        let (guard, case) = (self.turn.guard, self.turn.case.clone());
        if let Some(case) = self.turn.case.as_mut().filter(|_| guard != Some(Guard::Off)) {
            case.ruling = if self.backend.sees_requests() { Ruling::Run(Guard::Judge) } else { Ruling::Muzzle };
            self.turn.guard = Some(Guard::Judge);
        }
        self.transfers.chooser = Some(false);
        let click = Input::Click { at: resolved.point, count: 1, right: false };
        let clicked = self.send(&resolved.target, vec![click], true, Some(Call::Landed)).await;
        let opened = self.transfers.chooser.take() == Some(true);
        (self.turn.guard, self.turn.case) = (guard, case);
        clicked?;
        if opened {
            return Ok(FileInput::Chooser);
        }
        // A place to drop files on mostly has an input hidden in it.
        let hidden = self.file_input(&resolved.target, true, count).await?;
        hidden.ok_or_else(|| format!("{} did not ask for a file, so none was attached", resolved.target.label).into())
    }
}
