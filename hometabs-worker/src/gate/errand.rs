//! What the gate remembers. It ends with the errand, but for which sites the model has read.

use std::collections::HashSet;

use hometabs_proto::watch::Watch;
use url::Url;

use super::{
    keywords::Words,
    meaning::{Meaning, Stage},
    review::Payment,
    scene::{Field, Holds, Scene},
    site::{self, Site},
};
use crate::browser::address;

/// More words than this in a path are a sentence, not a page's name.
const PATH_WORDS: usize = 5;

#[derive(Debug, Default)]
pub struct Errand {
    own_words: HashSet<String>,
    pub named: HashSet<Site>,
    /// Addresses that were quoted to the model, or that it has been to.
    pub known: HashSet<Url>,
    /// `None` stands for what is no site: quoted material, a memory, what code returned.
    read: HashSet<Option<Site>>,
    read_earlier: HashSet<Option<Site>>,
    /// An earlier worker began the conversation, so what the model has read is not all known.
    pub resumed: bool,
    /// The words of the chat's memory.
    remembered: HashSet<String>,
    /// Where the tab is now.
    pub here: Option<Site>,
    pub browsing: HashSet<Site>,
    /// The address on a watcher's card.
    pub watched: Option<Url>,
    pub code_allowed: bool,
    /// A private host or a carried text has been approved for these.
    pub admitted: HashSet<Site>,
    pub card_allowed: HashSet<Site>,
    /// Something has been submitted there that a later page may yet confirm.
    pub unconfirmed: HashSet<Site>,
    /// The user has allowed the next step to confirm this.
    pub reviewing: Option<(Site, Payment)>,
    sign_in: Option<SignIn>,
    /// The field used last, which is the one that a password manager's menu fills.
    pub last_field: Option<Field>,
    /// What the agent has typed into secret fields, to keep it out of what cards and receipts quote.
    pub secrets: HashSet<String>,
    pub denied: HashSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SignIn {
    /// Where it began, and the providers that its own steps have led to.
    sites: HashSet<Site>,
    pub stage: Stage,
    /// By a card, and not just under a grant to browse.
    pub approved: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Leave {
    Unasked,
    Approved,
    Granted,
}

impl Errand {
    pub fn begin(&mut self, prompt: &str) {
        let read_earlier = self.read_earlier.drain().chain(self.read.drain()).collect();
        *self = Self { read_earlier, resumed: self.resumed, here: self.here.take(), ..Self::default() };
        self.hear(prompt);
    }

    /// Takes in a message of the user's.
    pub fn hear(&mut self, prompt: &str) {
        for line in prompt.lines() {
            if line.starts_with("> ") {
                self.read.insert(None);
                self.known.extend(addresses_in(line));
            } else if !line.starts_with('[') {
                self.own_words.extend(Words::of(line).all().iter().cloned());
                self.named.extend(addresses_in(line).map(|url| Site::of(&url)));
            }
        }
    }

    pub fn begin_check(&mut self, watch: &Watch) {
        self.watched = Url::parse(&watch.url).ok();
        self.named.extend(self.watched.iter().map(Site::of));
        self.browsing.extend(self.watched.iter().map(Site::of).filter(|_| watch.browses));
    }

    /// What the user granted on a schedule's card.
    pub fn grant_browsing(&mut self, hosts: &[String]) {
        let sites = || hosts.iter().filter_map(|host| address::parse(host).ok()).map(|url| Site::of(&url));
        self.named.extend(sites());
        self.browsing.extend(sites());
    }

    /// Short words are in every sentence, and give nothing away.
    pub fn recall<'a>(&mut self, memory: impl Iterator<Item = &'a str>) {
        let words = memory.flat_map(|fact| Words::of(fact).all().to_vec());
        self.remembered = words.filter(|word| word.len() > 3 || word.contains(char::is_numeric)).collect();
    }

    /// The model is shown a page.
    pub fn saw(&mut self, url: &Url) {
        self.here = Some(Site::of(url));
        self.read.insert(Some(Site::of(url)));
        self.known.insert(url.clone());
    }

    pub fn signing_in(&self, site: &Site) -> Option<&SignIn> {
        self.sign_in.as_ref().filter(|sign_in| sign_in.sites.contains(site))
    }

    /// A step has run, and has left the tab on this site.
    pub fn led_to(&mut self, meaning: &Meaning, site: Site) {
        if let (Meaning::SignIn(_), Some(sign_in)) = (meaning, &mut self.sign_in) {
            sign_in.sites.insert(site);
        }
    }

    /// Whether the model's history holds anything but the user's own words.
    pub fn has_read(&self) -> bool {
        self.resumed || !self.read.is_empty() || !self.read_earlier.is_empty()
    }

    pub fn read_elsewhere(&mut self) {
        self.read.insert(None);
    }

    /// Whether typing this on the site may hand it something that the model has read somewhere else.
    pub fn text_carries(&self, text: &str, site: &Site) -> bool {
        self.carries(site, &self.foreign(text), &[])
    }

    pub fn address_carries(&self, url: &Url) -> bool {
        let parameters = site::parameters(url).into_iter();
        let query: Vec<_> = parameters.map(|(name, value)| if value.is_empty() { name } else { value }).collect();
        let place =
            format!("{} {} {}", url.username(), url.password().unwrap_or_default(), site::segments(url).join(" "));
        let below = url.domain().and_then(|name| name.strip_suffix(psl::domain_str(name)?)).unwrap_or_default();
        self.carries(&Site::of(url), &self.foreign(&query.join(" ")), &self.foreign(&format!("{below} {place}")))
    }

    /// Any word of `text` counts, and those of `path` if they look like data. What was read in an earlier errand is
    /// still in the model's history, but there only data counts, or each search would ask.
    fn carries(&self, site: &Site, text: &[String], path: &[String]) -> bool {
        let elsewhere = |read: &HashSet<Option<Site>>| read.iter().any(|source| source.as_ref() != Some(site));
        let is_data = |word: &String| word.len() > 24 || word.matches(char::is_numeric).count() >= 4;
        let data = text.iter().chain(path).any(is_data);
        let composed = data || !text.is_empty() || path.len() > PATH_WORDS;
        let recalled = (data && !self.remembered.is_empty()) || text.iter().any(|word| self.remembered.contains(word));
        !self.named.contains(site)
            && !self.admitted.contains(site)
            && (recalled
                || (composed && elsewhere(&self.read))
                || (data && (self.resumed || elsewhere(&self.read_earlier))))
    }

    fn foreign(&self, text: &str) -> Vec<String> {
        Words::of(text).all().iter().filter(|word| word.len() > 2 && !self.own_words.contains(*word)).cloned().collect()
    }

    /// A step is about to run.
    pub fn note(&mut self, meaning: &Meaning, site: &Site, scene: Option<&Scene>, leave: Leave) {
        if scene.is_some() || *meaning != Meaning::Free {
            self.reviewing = None;
        }
        match (leave, meaning) {
            (Leave::Granted, Meaning::Submit) => {
                self.reviewing = scene.and_then(Payment::submitted_by).map(|payment| (site.clone(), payment))
            }
            (Leave::Granted, _) => _ = self.browsing.insert(site.clone()),
            (Leave::Unasked | Leave::Approved, _) => {}
        }
        let field = scene.and_then(|scene| scene.field.as_ref());
        if let Some(field) = field.filter(|field| field.holds != Holds::Choice) {
            self.last_field = Some(field.clone());
        }
        let approved = leave != Leave::Unasked;
        let turns_away = |scene: &Scene| scene.field.as_ref().map_or(scene.reveals || scene.submits, Field::is_search);
        match meaning {
            Meaning::Reveal if scene.is_some_and(turns_away) => {}
            Meaning::Free | Meaning::Reveal | Meaning::RejectCookies | Meaning::Credential => return,
            Meaning::SignIn(stage) => {
                let before = self.sign_in.take().filter(|sign_in| sign_in.sites.contains(site));
                let approved = approved || before.as_ref().is_some_and(|sign_in| sign_in.approved);
                if approved || self.browsing.contains(site) {
                    let sites = before.map_or_else(|| [site.clone()].into(), |sign_in| sign_in.sites);
                    self.sign_in = Some(SignIn { sites, stage: *stage, approved });
                }
                return;
            }
            Meaning::Private(there) | Meaning::Carry(there) if approved => _ = self.admitted.insert(there.clone()),
            Meaning::FillCard if approved => _ = self.card_allowed.insert(site.clone()),
            Meaning::Submit | Meaning::Commit { last: false } => _ = self.unconfirmed.insert(site.clone()),
            Meaning::Commit { last: true } | Meaning::Confirm => _ = self.unconfirmed.remove(site),
            _ => {}
        }
        self.sign_in = None;
    }
}

/// Words such as `example.com` and whole addresses. A mail address names no site.
fn addresses_in(line: &str) -> impl Iterator<Item = Url> {
    let words = line.split(|sign: char| sign.is_whitespace() || "<>\"“”‘’«»(),，。".contains(sign));
    words.map(|word| word.trim_end_matches(['.', ';', ':', '!', '?', '\''])).filter_map(|word| {
        let url = address::parse(word).ok()?;
        let written =
            word.contains("://") || (word.contains('.') && !word.contains('@')) || word.starts_with("localhost");
        // A number such as 10.50 parses as an IP address too.
        let whole = url.domain().is_some() || url.host_str().is_some_and(|host| word.contains(host));
        (written && whole).then_some(url)
    })
}
